"""Frontmatter that has lost its words, or loses them when the client reads it as YAML."""

import re
from typing import NamedTuple

from . import notes

_FIELD = re.compile(r"([ \t]*+)([\w-]++):(?:[ \t]++(.*?))?\s*+")
_COMMENT = re.compile(r"(?:^|[ \t])#.*")
_QUOTED_OR_BLOCK = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|[|>][+-]?\d?)(?:\s++#.*)?"""
)
_NOT_PLAIN = re.compile(r"""^["'`@%*|>,\]}]|^[\[{].*[^\]}]$|^[-?] |:(?:\s|$)""")
EMPTY = ("", '""', "''", "null", "~")
_EMPTY_NAME = re.compile(rf"[ \t]*+name:(?:[ \t]++(?:{'|'.join(EMPTY)}))?\s*+")


class Cut(NamedTuple):
    key: str
    line: int
    spans_lines: bool  # the client quotes a value that is on one line before it rewrites a note


def cut_values(text: str) -> list[Cut]:
    """Each name or description that ends early, since YAML takes ` #` for a comment."""
    cuts: list[Cut] = []
    key = ""
    is_plain = False
    is_cut = False
    for number, line in notes.frontmatter_lines(text):
        field = _FIELD.fullmatch(line)
        is_continued = not field or bool(field[1])
        if field and not is_continued:
            key = field[2]
            is_cut = False
            value = field[3] or ""
            is_plain = not _QUOTED_OR_BLOCK.fullmatch(value)
            if is_plain and _NOT_PLAIN.search(_COMMENT.sub("", value).rstrip()):
                return []  # invalid YAML, for which the client quotes every value and tries again
        elif line.startswith((" ", "\t")) and not line.lstrip().startswith(('"', "'")):
            value = line.strip()
        else:
            continue
        if is_cut and value:
            cuts[-1] = cuts[-1]._replace(spans_lines=True)
        elif is_plain and key in ("name", "description") and _COMMENT.search(value):
            cuts.append(Cut(key, number, is_continued))
            is_cut = True
    return cuts


def blanked_line(text: str) -> int | None:
    """The line of an empty `name`, in frontmatter that has no description either."""
    for number, line in notes.frontmatter_lines(text):
        if _EMPTY_NAME.fullmatch(line):
            note = notes.parse(text)
            is_blank = (note.name or "") in EMPTY and (note.description or "") in EMPTY
            return number if is_blank else None
    return None
