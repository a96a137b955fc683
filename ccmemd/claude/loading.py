"""How much of MEMORY.md Claude Code loads. Tests hold this against the real client."""

import re
from typing import NamedTuple

from .notes import fenced_lines
from .text_file import without_mark

MOST_LINES = 200
MOST_UNITS = 25_000  # UTF-16 code units, which is what JavaScript counts
NEAR_LINES = 160
NEAR_UNITS = 20_000
MOST_RECALLED = 200  # notes

# What JavaScript's trim() and \s take for white space.
_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_LIST_ITEM = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?:[ \t]{1,4}|$)")
_HEADING_OR_RULE = re.compile(r" {0,3}(?:#{1,6}(?:\s|$)|(?:-{3,}+|\*{3,}+|={3,}+)\s*+$)")


class Line(NamedTuple):
    number: int  # in the file, counted from 1
    text: str


class Loaded(NamedTuple):
    text: str  # what reaches the model
    first_dropped: int | None  # a line of the file, counted from 1
    lines: int  # these two are what counts toward the limits, dropped lines included
    units: int

    @property
    def lines_left(self) -> int:
        """The lines that may still be added. Past the limit it is negative, like `units_left`."""
        return MOST_LINES - self.lines

    @property
    def units_left(self) -> int:
        return MOST_UNITS - self.units

    @property
    def is_near_limit(self) -> bool:
        return self.lines >= NEAR_LINES or self.units >= NEAR_UNITS


def load(text: str) -> Loaded:
    """What a session gets of a MEMORY.md with this text."""
    lines = counted_lines(text)
    joined = "\n".join(line.text for line in lines)
    skipped = joined.count("\n", 0, len(joined) - len(joined.lstrip(_SPACE)))
    whole = joined.strip(_SPACE)
    counted = whole.split("\n") if whole else []
    units = units_of(whole)
    if len(counted) <= MOST_LINES and units <= MOST_UNITS:
        return Loaded(whole, None, len(counted), units)
    kept = 0
    used = -1  # the first line has no line break before it
    for line in counted[:MOST_LINES]:
        used += 1 + units_of(line)
        if used > MOST_UNITS:
            break
        kept += 1
    loaded = "\n".join(counted[:kept]) if kept else _first_units(counted[0])
    return Loaded(loaded, lines[skipped + kept].number, len(counted), units)


def cut_off_lines(text: str) -> list[Line]:
    """The lines with text on them that a session does not get, or gets only in part."""
    first = load(text).first_dropped
    if first is None:
        return []
    return [line for line in counted_lines(text) if line.number >= first and line.text.strip()]


def counted_lines(text: str) -> list[Line]:
    """The lines that count toward the limits: all but frontmatter and comments."""
    text = without_mark(text)
    start = frontmatter_end(text)
    if start == len(text):
        return []
    numbered = enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1)
    lines = [Line(number, line) for number, line in numbered]
    return _without_comments(lines) if "<!--" in text else lines


def units_of(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _first_units(line: str) -> str:
    return line.encode("utf-16-le", "surrogatepass")[: 2 * MOST_UNITS].decode("utf-16-le", "ignore")


def frontmatter_end(text: str) -> int:
    """Where the text below the frontmatter begins, or 0.

    The client ends the block at the next three hyphens, even in the middle of a line.
    """
    opening = re.match(r"---[^\S\n]*+\n", text)
    end = text.find("---", opening.end()) if opening else -1
    return 0 if end < 0 else len(text) - len(text[end + 3 :].lstrip(_SPACE))


def _without_comments(lines: list[Line]) -> list[Line]:
    """Drop comments that are blocks of their own: not in code, a list item or a line of text."""
    plain = [line.text.removesuffix("\r") for line in lines]
    fenced = [code for _, code in fenced_lines("\n".join(plain))]
    kept: list[Line] = []
    at = 0
    block = _Block()
    dropped = False
    while at < len(plain):
        line = plain[at].expandtabs(4)
        margin = len(line) - len(line.lstrip(" "))
        if fenced[at] or not line.startswith("<!--", margin) or not block.ends_at(margin):
            block = block.after(line, margin, fenced[at])
            kept.append(Line(lines[at].number, plain[at]))
            at += 1
            continue
        end = next((n for n in range(at, len(plain)) if "-->" in plain[n]), None)
        if end is None:
            kept += [Line(lines[n].number, plain[n]) for n in range(at, len(plain))]
            break
        rest = _outside_comments("\n".join(plain[at : end + 1]))
        at = end + 1
        block = _Block()
        dropped = True
        if rest.strip(_SPACE):
            kept.append(Line(lines[end].number, rest))
        else:
            while at < len(plain) and not plain[at]:
                at += 1
    return kept if dropped else lines


class _Block(NamedTuple):
    """The Markdown block that the line before belongs to, as far as comments care."""

    item_margin: int = 0  # of the text of the open list item, if there is one
    is_open: bool = False  # the next line of text would carry it on
    is_paragraph: bool = False

    def ends_at(self, margin: int) -> bool:
        """Whether a comment with this indentation is a block of its own."""
        return margin < (1 if self.is_paragraph else min(self.item_margin or 4, 4))

    def after(self, line: str, margin: int, is_code: bool) -> "_Block":
        if not line.strip():
            return _Block(self.item_margin)
        if 0 < self.item_margin <= margin:
            return _Block(self.item_margin, is_open=True)
        if is_code or _HEADING_OR_RULE.match(line):
            return _Block()
        item = _LIST_ITEM.match(line)
        if item:
            return _Block(max(item.end(), 2), is_open=True)
        if line.startswith(">", margin):
            return _Block(self.item_margin if self.is_open else 0, is_open=True)
        return self if self.is_open else _Block(is_open=True, is_paragraph=margin < 4)


def _outside_comments(text: str) -> str:
    *closed, last = text.split("-->")
    pieces = [p.partition("<!--")[0] if "<!--" in p else f"{p}-->" for p in closed]
    return "".join(pieces) + last


def dropped_text(text: str, first_dropped: int) -> str:
    """The end of a MEMORY.md that no session gets."""
    return text.split("\n", first_dropped - 1)[-1]
