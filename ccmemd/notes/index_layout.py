"""A MEMORY.md as a run of whole parts: entries, headings, table heads and comments."""

import re
from enum import Enum, auto
from typing import NamedTuple

from .index_lines import Piece, pieces_of, plain_lines

_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d{1,9}[.)]\s)")
_LED_BY_A_NOTE = re.compile(r"\s*+[*_`]*+(?:\[|\S{1,300}\.md\b)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)\s*")


class Role(Enum):
    ENTRY = auto()  # a list item with all that is indented below it, or a line led by a note
    ROW = auto()
    PROSE = auto()  # a paragraph, or a block of code
    HEADING = auto()
    TABLE_HEAD = auto()
    UNLOADED = auto()  # frontmatter or a comment


class Part(NamedTuple):
    role: Role
    start: int  # its lines, counted from 0
    end: int
    under: tuple[int, ...] = ()  # the starts of its headings and its table's head

    @property
    def numbers(self) -> range:
        return range(self.start + 1, self.end + 1)

    @property
    def is_content(self) -> bool:
        return self.role in (Role.ENTRY, Role.ROW, Role.PROSE)


def is_list_item(line: str) -> bool:
    return bool(_ITEM.match(line))


def parts_of(content: bytes) -> list[Part]:
    """Every line that is not blank lies in exactly one."""
    lines, parts = plain_lines(content), list[Part]()
    for piece in pieces_of(lines):
        last = parts[-1] if parts else None
        role = _role(piece, last)
        if last and last.role is Role.PROSE and _underlines(piece):
            parts[-1] = last._replace(role=Role.HEADING, end=piece.end)
        elif last and _continues(piece, role, last, lines[last.start]):
            parts[-1] = last._replace(end=piece.end)
        else:
            parts.append(Part(role, piece.start, piece.end))
    return _with_context(parts, lines)


def _role(piece: Piece, last: Part | None) -> Role:
    first = piece.lines[0]
    if piece.is_frontmatter or first.lstrip().startswith("<!--") and not piece.is_open:
        return Role.UNLOADED if piece.lines[-1].rstrip().endswith(("---", "-->")) else Role.PROSE
    if piece.is_quoted:
        return Role.PROSE
    if piece.is_heading:
        return Role.HEADING
    if len(piece.lines) == 2:
        return Role.TABLE_HEAD
    if last and last.role in (Role.TABLE_HEAD, Role.ROW) and "|" in first and not piece.after_blank:
        return Role.ROW
    is_entry = is_list_item(first) or _LED_BY_A_NOTE.match(first) or first.startswith("|")
    return Role.ENTRY if is_entry else Role.PROSE


def _underlines(piece: Piece) -> bool:
    return not piece.after_blank and bool(_UNDERLINE.fullmatch(piece.lines[0]))


def _continues(piece: Piece, role: Role, last: Part, opening: str) -> bool:
    if last.role is Role.ENTRY and _margin(piece.lines[0]) > _margin(opening):
        return True
    return role is Role.PROSE and last.role in (Role.ENTRY, Role.PROSE) and not piece.after_blank


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _with_context(parts: list[Part], lines: list[str]) -> list[Part]:
    headings: dict[int, int] = {}  # by level
    placed, table = [], 0
    for part in parts:
        if part.role is Role.HEADING:
            hashes = len(lines[part.start]) - len(lines[part.start].lstrip("#"))
            level = hashes or (1 if "=" in lines[part.end - 1] else 2)
            headings = {other: start for other, start in headings.items() if other < level}
        placed.append(part._replace(under=(*headings.values(), *[table] * (part.role is Role.ROW))))
        if part.role is Role.HEADING:
            headings[level] = part.start
        elif part.role is Role.TABLE_HEAD:
            table = part.start
    return placed
