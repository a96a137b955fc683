"""Masking the lines of a diff, which are shown apart from the text that gives a secret away."""

import re

from . import find

_SHORTEST_SOUGHT = 6  # characters; a shorter value turns up elsewhere by chance
_MOST_SOUGHT = 500


class Mask:
    """Learns from whole texts, then masks any of their lines, also one from inside a key."""

    def __init__(self, *texts: str) -> None:
        self._lines: dict[str, str] = {}
        self._labels: dict[str, str] = {}
        for text in texts:
            self._learn(text)
        values = sorted(list(self._labels)[:_MOST_SOUGHT], key=len, reverse=True)
        self._values = re.compile("|".join(map(re.escape, values)) or "(?!)")

    def line(self, line: str) -> str:
        """A value that is a secret in one text is masked in the others too."""
        return self._values.sub(lambda value: self._labels[value[0]], self._lines.get(line, line))

    def _learn(self, text: str) -> None:
        pieces, position = [], 0
        for _, kind, start, end in find(text):
            label, parts = f"[redacted {kind}]", text[start:end].split("\n")
            pieces += [text[position:start], "\n".join(p.strip() and label for p in parts)]
            position = end
            values = (part.strip() for part in parts)
            self._labels |= {value: label for value in values if len(value) >= _SHORTEST_SOUGHT}
        if pieces:
            masked = "".join(pieces) + text[position:]
            pairs = zip(text.split("\n"), masked.split("\n"), strict=True)
            self._lines |= {line: shown for line, shown in pairs if line != shown}
