"""The parser of MEMORY.md: its parts, the section that each stands in, and its links.

It reads each line once. markdown-it-py is not used, because it gives no position for a link,
takes a lone CR for a line end, and is too slow to import for the hook.
"""

import bisect
import functools
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from . import loading, notes
from .notes import Link
from .quoted_blocks import quoted_blocks
from .text_file import TextFile

_HEADING = re.compile(r"(#{1,6})[ \t]")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-++)\s*+")
_TABLE_RULE = re.compile(r"[ \t]*+\|?[ \t:]*+-[ \t:-]*+\|[ \t:|-]*+")
_LIST_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d{1,9}[.)]\s)")
_LED_BY_A_NOTE = re.compile(r"\s*+(?:\||[*_`]*+(?:\[|\S{1,300}\.md\b))")


class PartKind(Enum):
    ENTRY = auto()  # a list item with all that is indented below it, or a line led by a note
    ROW = auto()
    PROSE = auto()  # a paragraph, or a block of code
    HEADING = auto()
    TABLE_HEAD = auto()
    UNLOADED = auto()  # frontmatter or a comment, which Claude Code drops


class Part(NamedTuple):
    """Lines that mean something only together."""

    kind: PartKind
    start: int  # its lines, counted from 0
    end: int
    under: tuple[int, ...] = ()  # the starts of its headings and its table's head, outermost first
    level: int = 0  # of a heading
    is_quoted: bool = False  # it is nothing but code, a comment or frontmatter

    @property
    def numbers(self) -> range:
        """Its lines counted from 1, as a Link counts them."""
        return range(self.start + 1, self.end + 1)

    @property
    def is_listing(self) -> bool:
        """Whether it is an entry of a list or a row of a table."""
        return self.kind in (PartKind.ENTRY, PartKind.ROW)

    @property
    def is_content(self) -> bool:
        return self.kind in (PartKind.ENTRY, PartKind.ROW, PartKind.PROSE)

    def touches(self, numbers: set[int]) -> bool:
        """Whether it, or a heading that goes with it, lies on one of these lines."""
        return not numbers.isdisjoint([*self.numbers, *(start + 1 for start in self.under)])


class Section(NamedTuple):
    """A heading, and the parts up to the next heading of any level."""

    heading: Part | None  # None for what stands above the first
    parts: list[Part]


def is_list_item(line: str) -> bool:
    return bool(_LIST_ITEM.match(line))


def is_entry(line: str) -> bool:
    """Whether a line is a list item, or begins with a link, a note's name or a table's bar."""
    return is_list_item(line) or bool(_LED_BY_A_NOTE.match(line))


class MemoryIndex(TextFile):
    """A MEMORY.md, or a note that lists other notes in the same way."""

    @functools.cached_property
    def parts(self) -> list[Part]:
        """The parts in order. Every line that is not blank lies in exactly one."""
        parts: list[Part] = []
        for piece in self._pieces():
            joined = self._joined(parts[-1], piece) if parts else None
            if joined:
                parts[-1] = joined
            elif parts and self._is_row(parts[-1], piece):
                parts.append(piece._replace(kind=PartKind.ROW))
            else:
                parts.append(piece)
        return _with_headings(parts)

    @functools.cached_property
    def sections(self) -> list[Section]:
        """The sections in order. The first is what stands above any heading, and may be empty."""
        sections = [Section(None, [])]
        for part in self.parts:
            if part.kind is PartKind.HEADING:
                sections.append(Section(part, []))
            else:
                sections[-1].parts.append(part)
        return sections

    @functools.cached_property
    def links(self) -> list[Link]:
        """The Markdown links to files. Their positions are in `body`."""
        return notes.links(self.body)

    @functools.cached_property
    def loaded(self) -> loading.Loaded:
        return loading.load(self.text)

    @functools.cached_property
    def title(self) -> Part | None:
        """The heading of the whole file: one of level 1, which nothing loaded precedes."""
        first = next((part for part in self.parts if part.kind is not PartKind.UNLOADED), None)
        return first if first and first.level == 1 else None

    @functools.cached_property
    def frontmatter_lines(self) -> int:
        """How many lines at the top Claude Code takes for frontmatter."""
        block = self.body[: loading.frontmatter_end(self.body)].rstrip()
        return block.count("\n") + 1 if block else 0

    @functools.cached_property
    def missing_closing(self) -> str:
        """The line that would end code or a comment that is left open. Empty if none is."""
        blocks = quoted_blocks(self.lines, self.frontmatter_lines)
        return next((block.closing for block in blocks if not block.is_closed), "")

    def lines_of(self, part: Part) -> list[str]:
        return self.lines[part.start : part.end]

    def part_at(self, number: int) -> Part | None:
        """The part that holds a line, counted from 1 as in a Link."""
        position = bisect.bisect_left(self.parts, number, key=lambda part: part.end)
        if position < len(self.parts) and self.parts[position].start < number:
            return self.parts[position]
        return None

    def headings_of(self, part: Part) -> list[str]:
        """The first line of each heading and table head that a part is under, outermost first."""
        return [self.lines[start] for start in part.under]

    def _pieces(self) -> Iterator[Part]:
        """Each line as a part of its own, but for quoted blocks and the heads of tables."""
        start = self.frontmatter_lines
        if start:
            yield self._quoted(0, start)
        block_ends = {block.start: block.end for block in quoted_blocks(self.lines, start)}
        while start < len(self.lines):
            if start in block_ends:
                piece = self._quoted(start, block_ends[start])
            else:
                piece = self._unquoted(start)
            if self.lines[start].strip():
                yield piece
            start = piece.end

    def _quoted(self, start: int, end: int) -> Part:
        is_loaded = not self._loaded_numbers.isdisjoint(range(start + 1, end + 1))
        return Part(PartKind.PROSE if is_loaded else PartKind.UNLOADED, start, end, is_quoted=True)

    @functools.cached_property
    def _loaded_numbers(self) -> set[int]:
        return {line.number for line in loading.counted_lines(self.body)}

    def _unquoted(self, start: int) -> Part:
        line = self.lines[start]
        heading = _HEADING.match(line)
        if heading:
            return Part(PartKind.HEADING, start, start + 1, level=len(heading[1]))
        below = self.lines[start + 1] if start + 1 < len(self.lines) else ""
        if "|" in line and _TABLE_RULE.fullmatch(below):
            return Part(PartKind.TABLE_HEAD, start, start + 2)
        return Part(PartKind.ENTRY if is_entry(line) else PartKind.PROSE, start, start + 1)

    def _joined(self, last: Part, piece: Part) -> Part | None:
        """The last part with the piece in it, if the piece carries it on."""
        line = self.lines[piece.start]
        if last.kind is PartKind.ENTRY and margin_of(line) > margin_of(self.lines[last.start]):
            return last._replace(end=piece.end)
        if last.end < piece.start or last.is_quoted or piece.is_quoted:
            return None
        if last.kind is PartKind.PROSE and _UNDERLINE.fullmatch(line):
            level = 1 if "=" in line else 2
            return last._replace(kind=PartKind.HEADING, end=piece.end, level=level)
        if piece.kind is PartKind.PROSE and last.kind in (PartKind.ENTRY, PartKind.PROSE):
            is_rule = _UNDERLINE.fullmatch(line)
            return None if is_rule else last._replace(end=piece.end)
        return None

    def _is_row(self, last: Part, piece: Part) -> bool:
        if last.kind not in (PartKind.TABLE_HEAD, PartKind.ROW) or last.end < piece.start:
            return False
        return piece.is_content and not piece.is_quoted and "|" in self.lines[piece.start]


def margin_of(line: str) -> int:
    """How many spaces and tabs a line begins with."""
    return len(line) - len(line.lstrip(" \t"))


def _with_headings(parts: list[Part]) -> list[Part]:
    headings: list[Part] = []
    table_start = 0
    placed = []
    for part in parts:
        if part.kind is PartKind.HEADING:
            headings = [above for above in headings if above.level < part.level]
        under = tuple(heading.start for heading in headings)
        if part.kind is PartKind.ROW:
            under += (table_start,)
        placed.append(part._replace(under=under))
        if part.kind is PartKind.HEADING:
            headings.append(part)
        elif part.kind is PartKind.TABLE_HEAD:
            table_start = part.start
    return placed
