"""Bringing the lines of one MEMORY.md into another. No line that is there changes or moves."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..claude.files import decode, encode
from ..claude.notes import fenced_lines

_BOM = "\ufeff"
_HEADING = re.compile(r"#{1,6}[ \t]")
_TABLE_RULE = re.compile(r"[ \t]*+\|?[ \t:]*+-[ \t:-]*+\|[ \t:|-]*+$")


class Piece(NamedTuple):
    """A line, or lines that mean something only together: code, a comment, a table's head."""

    start: int  # counted from 0
    lines: tuple[str, ...]
    heading: str  # the one above it, or itself
    after_blank: bool
    is_quoted: bool  # code or a comment

    @property
    def end(self) -> int:
        return self.start + len(self.lines)

    @property
    def is_heading(self) -> bool:
        return self.lines == (self.heading,)

    @property
    def is_frontmatter(self) -> bool:
        return self.start == 0 and len(self.lines) > 1 and self.lines[0] == "---"

    @property
    def is_open(self) -> bool:
        """Code or a comment that never ends, and so would swallow whatever came after it."""
        text = "\n".join(self.lines)
        if text.lstrip().startswith("<!--"):
            return "-->" not in text
        return not self.is_frontmatter and [*fenced_lines(f"{text}\n")][-1][1]


def merge_lines(ours: bytes, theirs: bytes, only: Collection[int] | None = None) -> bytes:
    """Ours, with each line of theirs that it lacks; or `only` those of these numbers, from 1.

    A line goes under the same heading, before the next line that both have there.
    """
    lines, their_lines = plain_lines(ours), plain_lines(theirs)
    pieces, their_pieces = list(pieces_of(lines)), list(pieces_of(their_lines))
    # A line that we have only in a comment or in code is not the entry that they have.
    present = {line for piece in pieces if not piece.is_quoted for line in piece.lines}
    whole = framed(lines)
    wanted = {
        piece
        for piece in their_pieces
        if (piece.is_quoted or not present >= set(piece.lines))
        and not ((piece.is_quoted or piece.is_frontmatter) and framed(piece.lines) in whole)
        and (only is None or any(number + 1 in only for number in range(piece.start, piece.end)))
    }
    if not wanted:
        return ours
    additions: dict[int, list[str]] = {}
    for at, piece in _placed(wanted, their_pieces, pieces):
        added = additions.setdefault(at, [])
        above = added[-1] if added else lines[at - 1] if at else ""
        if (piece.after_blank or piece.is_heading or len(piece.lines) > 1) and above.strip():
            added.append("")
        added += piece.lines
        if piece.is_frontmatter and (at or len(added) > len(piece.lines)):
            added += _closing(piece.lines)
    return _with(ours, additions)


def shares_a_line(one: bytes, other: bytes) -> bool:
    """Headings apart."""
    shared = set(plain_lines(one)).intersection(plain_lines(other))
    return any(line.strip() and not _HEADING.match(line) for line in shared)


def has_same_lines(one: bytes, other: bytes) -> bool:
    return [*filter(str.strip, plain_lines(one))] == [*filter(str.strip, plain_lines(other))]


def _placed(wanted: set[Piece], theirs: list[Piece], ours: list[Piece]) -> list[tuple[int, Piece]]:
    """The pieces to add, in order, each with the number of our lines that go above it."""
    body = [piece for piece in ours if not piece.is_frontmatter]
    ends = {piece.heading: piece.end for piece in body}
    bottom = ours[-1].end if ours else 0
    lowest = ours[-1].start if ours and ours[-1].is_open else bottom
    # Lines with no heading above them join the first section, not the space above the title.
    ends.setdefault("", next(iter(ends.values()), bottom))
    starts = {(piece.heading, piece.lines): piece.start for piece in reversed(body)}
    tops = {two.heading: one.end for one, two in itertools.pairwise(ours) if two.is_heading}
    needed = {piece.heading for piece in wanted}
    placed, at, heading, above_next_section = [], 0, None, bottom
    for piece in reversed(theirs):
        is_new_section = piece.heading not in ends
        if piece.heading != heading:
            heading, at = piece.heading, ends.get(piece.heading, above_next_section)
            above_next_section = tops.get(heading, above_next_section)
        if piece in wanted or piece.is_heading and is_new_section and heading in needed:
            is_last = piece is theirs[-1] and piece.is_open
            placed.append(
                (bottom if is_last else min(at, lowest), is_last or is_new_section, piece)
            )
        elif not piece.is_heading:
            at = starts.get((heading, piece.lines), at)
    return [(at, piece) for at, _, piece in sorted(placed)]


def _closing(frontmatter: tuple[str, ...]) -> list[str]:
    """Below the top it is mere text, in which a fence or a comment would swallow what follows."""
    fences = re.findall(r"(?m)^\s*+(`{3,}+|~{3,}+)", "\n".join(frontmatter))
    endings = ([], ["-->"], *([fence] for fence in fences))
    return next((e for e in endings if not [*pieces_of(["", *frontmatter, *e])][-1].is_open), [])


def _with(content: bytes, additions: dict[int, list[str]]) -> bytes:
    text = decode(content)
    newline = "\r\n" if "\r\n" in text else "\n"
    body = text.removeprefix(_BOM)
    lines = re.findall(r"[^\n]+\n?|\n", body)
    result = [text[: len(text) - len(body)]]
    for number, line in enumerate([*lines, ""]):
        result += [added + newline for added in additions.get(number, ())]
        needs_end = line and not line.endswith("\n") and max(additions) > number
        result.append(line + newline if needs_end else line)
    return encode("".join(result))


def framed(lines: Iterable[str]) -> str:
    """With a line break on either side, so that `in` finds only runs of whole lines."""
    return "\n".join(["", *lines, ""])


def plain_lines(content: bytes) -> list[str]:
    text = decode(content).removeprefix(_BOM)
    lines = text.removesuffix("\n").split("\n") if text else []
    return [line.lstrip(_BOM).rstrip("\r") for line in lines]


def pieces_of(lines: list[str]) -> Iterator[Piece]:
    fenced = [code for _, code in fenced_lines("\n".join(lines))]
    start, heading = 0, ""
    while start < len(lines):
        end = _end_of_piece(lines, fenced, start)
        if end == start + 1 and not fenced[start] and _HEADING.match(lines[start]):
            heading = lines[start]
        if lines[start].strip():
            after_blank = start > 0 and not lines[start - 1].strip()
            is_quoted = fenced[start] or lines[start].lstrip().startswith("<!--")
            yield Piece(start, tuple(lines[start:end]), heading, after_blank, is_quoted)
        if not fenced[start] and any(fenced[start:end]):  # a fence in a comment opens nothing
            fenced[end:] = [code for _, code in fenced_lines("\n".join(lines[end:]))]
        start = end


def _end_of_piece(lines: list[str], fenced: list[bool], start: int) -> int:
    line, rest = lines[start], range(start + 1, len(lines))
    if start == 0 and line == "---":
        return next((n + 1 for n in rest if lines[n] == "---"), 1)
    if fenced[start] and line.strip():
        return next((n for n in rest if not fenced[n]), len(lines))
    if line.lstrip().startswith("<!--") and "-->" not in line:
        return next((n + 1 for n in rest if "-->" in lines[n]), len(lines))
    if rest and "|" in line and _TABLE_RULE.match(lines[start + 1]):
        return start + 2
    return start + 1
