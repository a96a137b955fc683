"""Masking the lines of a diff, which are shown apart from the text that gives a secret away."""

import re

from . import find

_SHORTEST_SOUGHT = 6  # characters; a shorter value turns up elsewhere by chance
_MOST_SOUGHT = 500
# A longer value is sought by its beginning: `re` compiles two alike in quadratic time.
_LONGEST_SOUGHT = 200


class Mask:
    """Learns from whole texts, then masks any of their lines, also one from inside a key."""

    def __init__(self, *texts: str) -> None:
        self._lines: dict[str, str] = {}
        self._labels: dict[str, str] = {}  # by the value, or by its beginning
        # A wide encoding has NULs between a secret's characters, so no part can be picked out.
        wide_texts = (text.replace("\0", "") for text in texts if "\0" in text)
        self._hides_wide_lines = any(map(find, wide_texts))
        for text in texts:
            self._learn(text)
        values = sorted(list(self._labels)[:_MOST_SOUGHT], key=len, reverse=True)
        self._values = re.compile("|".join(map(_expression_for, values)) or "(?!)")

    def line(self, line: str) -> str:
        """The line as it may be shown. What is a secret in one text is masked in the others too."""
        if self._hides_wide_lines and "\0" in line:
            return "[redacted line]"
        return self._values.sub(self._label_of, self._lines.get(line, line))

    def _label_of(self, value: re.Match[str]) -> str:
        return self._labels[value[0][:_LONGEST_SOUGHT]]

    def _learn(self, text: str) -> None:
        pieces = []
        position = 0
        for secret in find(text):
            label = f"[redacted {secret.kind}]"
            parts = [part.strip() for part in text[secret.start : secret.end].split("\n")]
            pieces.append(text[position : secret.start])
            pieces.append("\n".join(label if part else "" for part in parts))
            position = secret.end
            for part in parts:
                if len(part) >= _SHORTEST_SOUGHT:
                    self._labels[part[:_LONGEST_SOUGHT]] = label
        if pieces:
            masked = "".join(pieces) + text[position:]
            pairs = zip(text.split("\n"), masked.split("\n"), strict=True)
            self._lines |= {line: shown for line, shown in pairs if line != shown}


def _expression_for(value: str) -> str:
    rest = r"\S*" if len(value) == _LONGEST_SOUGHT else ""
    return re.escape(value) + rest
