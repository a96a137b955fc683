"""Merging two sides' changes to one text line by line, given the text that both began from."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from ..claude import notes
from ..claude.files import decode
from ..claude.memory_index import MemoryIndex
from ..claude.notes import without_stamps
from ..claude.text_file import TextFile
from ..text.alignment import common_positions


class _Edit(NamedTuple):
    """The lines from `start` to `end` of the base are replaced."""

    start: int
    end: int
    lines: list[str]
    has_heading: bool = False  # it adds or removes one, and so ends in another section
    opens_section: bool = False  # its first line is a heading

    @property
    def is_insertion(self) -> bool:
        return self.start == self.end


def is_same_note(one: bytes, other: bytes) -> bool:
    """Whether they differ at most in the stamps that Claude Code puts into frontmatter."""
    return one == other or without_stamps(decode(one)) == without_stamps(decode(other))


def has_same_lines(one: bytes, other: bytes) -> bool:
    """Whether they differ at most in blank lines, line ends and a byte order mark."""
    return _filled_lines(one) == _filled_lines(other)


def merge_note(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The note with both sides' changes, or None if they conflict. Stamps never do: ours stay."""
    if is_same_note(theirs, base) or is_same_note(theirs, ours):
        return ours
    if is_same_note(ours, base):
        return theirs
    our_file = TextFile(ours)
    merged = merge_lines(*(_unstamped_lines(decode(side)) for side in (base, ours, theirs)))
    return None if merged is None else our_file.rewritten(_stamped_like(merged, our_file))


def merge_lines(
    base: list[str], ours: list[str], theirs: list[str], *, may_touch: bool = True
) -> list[str] | None:
    """The lines with both sides' changes, or None if both changed the same lines.

    Changes with no line between them are a conflict for git. With `may_touch` both are made,
    unless that would put a line under a heading or a list item that nobody chose for it.
    """
    edits = _edits(base, ours) + _edits(base, theirs)
    edits.sort(key=lambda edit: (edit.start, edit.end, edit.opens_section, edit.has_heading))
    merged: list[str] = []
    done = 0  # lines of the base
    last = _Edit(-1, -1, [])
    for edit in edits:
        if (edit.start, edit.end, edit.lines) == (last.start, last.end, last.lines):
            continue
        if edit.start < last.end or (edit.start == last.end and not may_touch):
            return None
        if edit.start == last.end:
            # One side may already have taken in what the other added.
            is_at_one_place = edit.is_insertion and last.is_insertion
            if is_at_one_place and has_run(last.lines, edit.lines):
                continue
            if is_at_one_place and has_run(edit.lines, last.lines):
                del merged[-len(last.lines) :]
            elif _misplaces(last, edit):
                return None
        merged += base[done : edit.start] + edit.lines
        done = edit.end
        last = edit
    return merged + base[done:]


def _misplaces(above: _Edit, below: _Edit) -> bool:
    """Whether an edit changes what the lines that the next edit adds belong to."""
    first = next((line for line in below.lines if line.strip()), None)
    if first is None or below.opens_section:
        return False
    is_nested = first.startswith((" ", "\t", "|"))
    return above.has_heading or (is_nested and not above.lines)


def has_run(lines: Sequence[str], run: Sequence[str]) -> bool:
    """Whether the lines of `run` stand one after the other in `lines`."""
    return "\n".join(["", *run, ""]) in "\n".join(["", *lines, ""])


def _edits(old: list[str], new: list[str]) -> list[_Edit]:
    old_headings = _heading_lines(old)
    new_headings = _heading_lines(new)
    edits = []
    anchors = [(-1, -1), *_slid(common_positions(old, new), old, new), (len(old), len(new))]
    for (old_above, new_above), (old_end, new_end) in itertools.pairwise(anchors):
        removed = range(old_above + 1, old_end)
        added = range(new_above + 1, new_end)
        if not removed and not added:
            continue
        renames_heading = len(removed) == len(added) == 1 and (
            removed.start in old_headings and added.start in new_headings
        )
        has_heading = not (old_headings.isdisjoint(removed) and new_headings.isdisjoint(added))
        first = next((number for number in added if new[number].strip()), None)
        edits.append(
            _Edit(
                removed.start,
                removed.stop,
                new[added.start : added.stop],
                has_heading=has_heading and not renames_heading,
                opens_section=first in new_headings,
            )
        )
    return edits


def _slid(pairs: list[tuple[int, int]], old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The pairs with each insertion or deletion as far down as it can go, as git has them.

    Among repeated lines, the same change on both sides might else be seen at two places.
    """
    slid = []
    next_old = next_new = 0
    for old_position, new_position in pairs:
        is_one_sided = old_position == next_old or new_position == next_new
        if is_one_sided and old[next_old] == new[next_new]:
            slid.append((next_old, next_new))
        else:
            slid.append((old_position, new_position))
        next_old = slid[-1][0] + 1
        next_new = slid[-1][1] + 1
    return slid


def _heading_lines(lines: list[str]) -> set[int]:
    return {part.start for part in MemoryIndex("\n".join(lines)).parts if part.level}


def _filled_lines(content: bytes) -> list[str]:
    return [line for line in TextFile(content).lines if line.strip()]


def _unstamped_lines(text: str) -> list[str]:
    return TextFile(without_stamps(text)).lines


def _stamped_like(merged: list[str], ours: TextFile) -> list[str]:
    """The lines with our frontmatter, stamps included, if the merge left the rest of it alone."""
    our_head = _frontmatter(ours.lines)
    head = _frontmatter(merged)
    if _unstamped_lines("\n".join(our_head)) == head:
        return our_head + merged[len(head) :]
    return merged


def _frontmatter(lines: list[str]) -> list[str]:
    text = "".join(f"{line}\n" for line in lines)
    return lines[: len(lines) - notes.parse(text).body.count("\n")]
