"""Finding credentials in text: the one detector behind every command that shows or sends notes.

A false alarm gets a linter switched off, so there is no guessing by entropy: a secret has a known
prefix, or stands where only a credential would.
"""

import re
from typing import NamedTuple

import ahocorasick

from .assignments import NAMES, assigned
from .formats import LONG_WORD, PATTERNS, known
from .prose import LABELS, written_down

# Turns each character of a word into `w`, and any other into a space.
_SHAPES = bytes(ord("w" if re.match(rb"[\w-]", bytes([b])) else " ") for b in range(256))
_HINTS = {
    *(hint for hint, _, _ in NAMES),
    *(pattern.hint for pattern in PATTERNS),
    *(label.hint for label in LABELS),
} - {LONG_WORD}
_HINT_SEARCH = ahocorasick.Automaton()
for _hint in _HINTS:
    _HINT_SEARCH.add_word(_hint, _hint)
_HINT_SEARCH.make_automaton()


class Secret(NamedTuple):
    """`text[start:end]` is the value. Lines are counted from 1."""

    line: int
    kind: str
    start: int
    end: int


def find(text: str) -> list[Secret]:
    """The credentials in a text, in order and never overlapping."""
    raw = text.encode("utf-8", "surrogatepass").lower()
    lower = raw.decode("utf-8", "surrogatepass")  # of ASCII only, so positions agree with `text`
    # Most patterns cannot match, and one pass over the text tells which.
    hints = {hint for _, hint in _HINT_SEARCH.iter(lower)}
    if LONG_WORD.encode() in raw.translate(_SHAPES):
        hints.add(LONG_WORD)
    if not hints:
        return []
    spans = [*known(text, lower, hints), *assigned(text, lower, hints)]
    spans += written_down(text, lower, hints)
    spans.sort(key=lambda span: span.start)
    found: list[Secret] = []
    line = 1
    position = 0
    for start, end, kind in spans:
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        else:
            line += text.count("\n", position, start)
            position = start
            found.append(Secret(line, kind, start, end))
    return found


def values_in(text: str) -> set[str]:
    return {text[secret.start : secret.end] for secret in find(text)}


def redact(text: str) -> str:
    """The text with `[redacted KIND]` for each secret. Every line keeps its number."""
    pieces = []
    position = 0
    for _, kind, start, end in find(text):
        breaks = "".join(re.findall(r"\r?\n", text[start:end]))
        pieces += [text[position:start], f"[redacted {kind}]", breaks]
        position = end
    return "".join(pieces) + text[position:]
