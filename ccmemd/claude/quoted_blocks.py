"""Finding the fenced code and the comments of a Markdown text, in which no other markup counts."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

COMMENT_END = "-->"

_OPENING = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,}+|<!--)")


class QuotedBlock(NamedTuple):
    start: int  # its lines, counted from 0
    end: int
    closing: str  # what ends it: a fence, or COMMENT_END
    is_closed: bool  # else it runs to the end of the text

    @property
    def is_code(self) -> bool:
        return self.closing != COMMENT_END


def quoted_blocks(lines: Sequence[str], start: int = 0) -> Iterator[QuotedBlock]:
    """The blocks from line `start` on. A fence in a comment opens nothing, nor the reverse."""
    while start < len(lines):
        opening = _OPENING.match(lines[start])
        if not opening:
            start += 1
            continue
        if opening[1] == "<!--":
            closing = COMMENT_END
            ends = (n for n in range(start, len(lines)) if COMMENT_END in lines[n])
        else:
            closing = opening[1]
            ends = (n for n in range(start + 1, len(lines)) if _closes(lines[n], closing))
        last = next(ends, None)
        end = len(lines) if last is None else last + 1
        yield QuotedBlock(start, end, closing, last is not None)
        start = end


def _closes(line: str, fence: str) -> bool:
    bare = line.strip()
    return bare.startswith(fence) and not bare.strip(fence[0])
