"""Letting `roundVat`, `round_vat` and "round vat" find one another.

FTS5 already parts words at `_`, `-`, `.` and `/`, so only a change of case needs help.
"""

import re

from ..search import fts

# Before the capital of `roundVat` and `utf8Text`, and the last capital of `HTTPServer`.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_MIXED_CASE = re.compile(r"\b[A-Za-z][a-z0-9]*+[A-Z][A-Za-z0-9]*+")
_LONGEST = 60  # characters; a longer run is encoded data, whose parts mean nothing


def parted(text: str) -> str:
    """The text with a space between the parts of each name in camel case."""
    return _HUMP.sub(r" \g<0>", text)


def searchable(text: str) -> str:
    """What to put in the FTS5 column: each name in parts, and at the end also whole.

    The whole is for a question that writes `GitHub` as "github".
    """
    wholes = []

    def in_parts(name: re.Match[str]) -> str:
        parts = parted(name[0]) if len(name[0]) <= _LONGEST else name[0]
        if parts != name[0]:
            wholes.append(name[0])
        return parts

    spaced = _MIXED_CASE.sub(in_parts, text.replace("_", " "))
    return fts.searchable(" ".join([spaced, *dict.fromkeys(wholes)]))
