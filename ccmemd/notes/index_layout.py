"""A MEMORY.md as a run of whole parts: entries, headings, table heads and comments."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from .index_lines import Piece, merge_lines, pieces_of, plain_lines

_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d{1,9}[.)]\s)")
_LED_BY_A_NOTE = re.compile(r"\s*+[*_`]*+(?:\[|\S{1,300}\.md\b)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)\s*")


class PartKind(Enum):
    ENTRY = auto()  # a list item with all that is indented below it, or a line led by a note
    ROW = auto()
    PROSE = auto()  # a paragraph, or a block of code
    HEADING = auto()
    TABLE_HEAD = auto()
    UNLOADED = auto()  # frontmatter or a comment


_UNITS = (PartKind.TABLE_HEAD, PartKind.UNLOADED)  # which `merge_lines` keeps whole by itself


class Part(NamedTuple):
    kind: PartKind
    start: int  # its lines, counted from 0
    end: int
    under: tuple[int, ...] = ()  # the starts of its headings and its table's head

    @property
    def numbers(self) -> range:
        return range(self.start + 1, self.end + 1)

    def touches(self, numbers: set[int]) -> bool:
        """Whether it, or a heading that goes with it, lies on one of these lines."""
        return not numbers.isdisjoint([*self.numbers, *(start + 1 for start in self.under)])

    @property
    def is_content(self) -> bool:
        return self.kind in (PartKind.ENTRY, PartKind.ROW, PartKind.PROSE)


def is_list_item(line: str) -> bool:
    return bool(_ITEM.match(line))


def parts_of(content: bytes) -> list[Part]:
    """Every line that is not blank lies in exactly one."""
    lines, parts = plain_lines(content), list[Part]()
    for piece in pieces_of(lines):
        last = parts[-1] if parts else None
        kind = _kind_of(piece, last)
        if last and last.kind is PartKind.PROSE and _underlines(piece):
            parts[-1] = last._replace(kind=PartKind.HEADING, end=piece.end)
        elif last and _continues(piece, kind, last, lines[last.start]):
            parts[-1] = last._replace(end=piece.end)
        else:
            parts.append(Part(kind, piece.start, piece.end))
    return _with_context(parts, lines)


def merge_parts(ours: bytes, theirs: bytes, is_wanted: Callable[[Part], object]) -> bytes:
    """Like `merge_lines`, but no part of either is split. Neither may hold a NUL."""
    lines, parts, present = plain_lines(theirs), parts_of(theirs), set(plain_lines(ours))
    new = (
        p for p in parts if not present.issuperset(lines[p.start : p.end]) or _has_code(lines, p)
    )
    starts = {start for part in filter(is_wanted, new) for start in (part.start, *part.under)}
    folded, old_numbers = _folded(theirs)
    wanted = {number for part in parts if part.start in starts for number in part.numbers}
    numbers = {now for now, old in enumerate(old_numbers, 1) if old in wanted}
    merged = merge_lines(_folded(ours)[0], folded, numbers)
    return merged.replace(b"\0", b"\r\n" if b"\r\n" in ours else b"\n")


def _folded(content: bytes) -> tuple[bytes, list[int]]:
    """With NUL for each line break inside a part; and the number that each line had before."""
    lines, plain = content.split(b"\n"), plain_lines(content)
    whole = (p for p in parts_of(content) if p.kind not in _UNITS and not _has_code(plain, p))
    inner = {number for part in whole for number in part.numbers[1:]}
    folded, numbers = list[bytes](), []
    for number, line in enumerate(lines, 1):
        if number in inner:
            folded[-1] = folded[-1].removesuffix(b"\r") + b"\0" + line
        else:
            folded.append(line)
            numbers.append(number)
    return b"\n".join(folded), numbers


def _has_code(lines: list[str], part: Part) -> bool:
    own = lines[part.start : part.end]
    return any(line.lstrip().startswith(("```", "~~~", "<!--")) for line in own)


def _kind_of(piece: Piece, last: Part | None) -> PartKind:
    first = piece.lines[0]
    if piece.is_frontmatter or first.lstrip().startswith("<!--") and not piece.is_open:
        return (
            PartKind.UNLOADED
            if piece.lines[-1].rstrip().endswith(("---", "-->"))
            else PartKind.PROSE
        )
    if piece.is_quoted:
        return PartKind.PROSE
    if piece.is_heading:
        return PartKind.HEADING
    if len(piece.lines) == 2:
        return PartKind.TABLE_HEAD
    if (
        last
        and last.kind in (PartKind.TABLE_HEAD, PartKind.ROW)
        and "|" in first
        and not piece.after_blank
    ):
        return PartKind.ROW
    is_entry = is_list_item(first) or _LED_BY_A_NOTE.match(first) or first.startswith("|")
    return PartKind.ENTRY if is_entry else PartKind.PROSE


def _underlines(piece: Piece) -> bool:
    return not piece.after_blank and bool(_UNDERLINE.fullmatch(piece.lines[0]))


def _continues(piece: Piece, kind: PartKind, last: Part, opening: str) -> bool:
    if last.kind is PartKind.ENTRY and _margin(piece.lines[0]) > _margin(opening):
        return True
    return (
        kind is PartKind.PROSE
        and last.kind in (PartKind.ENTRY, PartKind.PROSE)
        and not piece.after_blank
    )


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _with_context(parts: list[Part], lines: list[str]) -> list[Part]:
    headings: dict[int, int] = {}  # by level
    placed, table = [], 0
    for part in parts:
        if part.kind is PartKind.HEADING:
            hashes = len(lines[part.start]) - len(lines[part.start].lstrip("#"))
            level = hashes or (1 if "=" in lines[part.end - 1] else 2)
            headings = {other: start for other, start in headings.items() if other < level}
        placed.append(
            part._replace(under=(*headings.values(), *[table] * (part.kind is PartKind.ROW)))
        )
        if part.kind is PartKind.HEADING:
            headings[level] = part.start
        elif part.kind is PartKind.TABLE_HEAD:
            table = part.start
    return placed
