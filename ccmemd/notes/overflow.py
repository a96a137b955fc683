"""Shortening a MEMORY.md by moving whole entries into a note that it links to."""

import bisect
import itertools
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from ..claude import loading, notes
from ..claude.files import as_text
from ..claude.memory_index import MemoryIndex, Part, PartKind, is_list_item
from ..secrets.lines import secret_lines
from .eviction import Candidate, eviction_order
from .link_graph import LinkGraph

# Some way below the client's warning, so that the next note does not bring it back.
_MOST_LINES = loading.NEAR_LINES - 10
_MOST_UNITS = loading.NEAR_UNITS - 1_250
_FIRST_NAME = "older-entries.md"
_NAME = re.compile(r"older-entries(?:-\d+)?\.md")
_ABOUT = "Entries that no longer fit in MEMORY.md. Read it when a topic is not listed there"


class Shortened(NamedTuple):
    memory_index: bytes
    note: bytes
    moved: int  # entries


def is_overflow_note(file: str, text: str) -> bool:
    return is_overflow_name(file) and notes.parse(text).description == _ABOUT


def is_overflow_name(file: str) -> bool:
    return bool(_NAME.fullmatch(file))


def has_room_to_spare(content: bytes) -> bool:
    """Whether a MEMORY.md is no longer than a fix may make it."""
    loaded = loading.load(as_text(content))
    return loaded.lines <= _MOST_LINES and loaded.units <= _MOST_UNITS


def note_to_use(text_of: Callable[[str], str | None], is_free: Callable[[str], bool]) -> str:
    """The note from an earlier overflow unless it ends in open code, and never a user's own."""

    def can_be_used(file: str) -> bool:
        text = text_of(file) or ""
        if is_overflow_note(file, text):
            return not MemoryIndex(text).missing_closing
        return is_free(file)

    numbered = (f"older-entries-{number}.md" for number in itertools.count(2))
    return next(filter(can_be_used, itertools.chain([_FIRST_NAME], numbered)))


class Overflow:
    """A MEMORY.md, and what it would be with some of its parts moved out."""

    def __init__(self, content: bytes, graph: LinkGraph) -> None:
        self._index = MemoryIndex(content)
        if not content.endswith(b"\n"):  # so that what a shell appends later is a line of its own
            self._index = MemoryIndex(self._index.text + self._index.newline)
        self._graph = graph
        self._notes: dict[Part | None, list[str]] = {}
        for file, link in graph.mentions(self._index.body):
            self._notes.setdefault(self._index.part_at(link.line), []).append(file)
        self._movable = self._find_movable()

    def can_be_mended(self) -> bool:
        shortest = self._without(self._movable, _FIRST_NAME)
        return loading.load(as_text(shortest)).first_dropped is None

    def eviction_order(self, mtimes: Mapping[str, int], dead_lines: set[int]) -> list[list[Part]]:
        """The groups of parts that leave together, the least wanted first.

        `dead_lines` are those with a link to a note that is not there.
        """
        loaded = self._index.loaded
        is_full_of_lines = loaded.lines / _MOST_LINES >= loaded.units / _MOST_UNITS
        candidates = []
        written_at = 0
        section_of = self._section_starts()
        for part in self._movable:
            files = self._notes.get(part, [])
            written_at = max((mtimes[file] for file in files), default=written_at)
            by_lines = len(part.numbers) / _MOST_LINES
            by_units = loading.units_of("\n".join(self._index.lines_of(part))) / _MOST_UNITS
            candidate = Candidate(
                part,
                section=section_of[part],
                size=max(by_lines, by_units) if is_full_of_lines else by_units,
                written_at=written_at,
                has_note=bool(files),
                is_feedback=self._is_feedback(part),
                is_dead=part.is_listing and not files and not dead_lines.isdisjoint(part.numbers),
            )
            candidates.append(candidate)
        return eviction_order(candidates)

    def parts_not_in(self, other: bytes) -> set[Part]:
        """The movable parts that another version of MEMORY.md does not have."""
        known = _texts_of_parts(MemoryIndex(other))
        return {part for part in self._movable if self._text_of(part) not in known}

    def shortened(self, order: Sequence[list[Part]], file: str, note: bytes | None) -> Shortened:
        """Move as few of these groups as make room. `note` is what `file` holds so far."""

        def first(count: int) -> list[Part]:
            return [part for group in order[:count] for part in group]

        def makes_room(count: int) -> bool:
            return has_room_to_spare(self._without(first(count), file))

        moved = first(bisect.bisect_left(range(len(order)), True, key=makes_room))
        return Shortened(self._without(moved, file), self._note_with(moved, file, note), len(moved))

    def _find_movable(self) -> list[Part]:
        """The parts that may move out. An empty heading is one, and a secret never is."""
        parts = self._index.parts
        secret = secret_lines(self._index.body)
        has_content = {start for part in parts if part.is_content for start in part.under}
        return [
            part
            for part in parts
            if part.kind is not PartKind.UNLOADED
            and part.start not in has_content
            and part != self._index.title
            and not part.touches(secret)
            and not any(map(is_overflow_name, self._notes.get(part, ())))
        ]

    def _section_starts(self) -> dict[Part, int]:
        starts = {}
        for heading, parts in self._index.sections:
            for part in filter(None, (heading, *parts)):
                starts[part] = heading.start if heading else -1
        return starts

    def _is_feedback(self, part: Part) -> bool:
        files = self._notes.get(part, [])
        if any("feedback" in name.lower() for name in (*files, *self._index.headings_of(part))):
            return True
        texts = (self._graph.text_of(file) or "" for file in files)
        return any(notes.parse(text).type == "feedback" for text in texts)

    def _without(self, moved: Collection[Part], file: str) -> bytes:
        """MEMORY.md without these parts and the headings that they leave empty, with a link."""
        index = self._index
        gone = set(moved)
        movable = set(self._movable)
        headings = {start for part in index.parts for start in part.under}
        staying = [
            part
            for part in index.parts
            if part not in gone
            and (part in movable or part.start not in headings or part == index.title)
        ]
        kept = self._with_headings(staying)
        if not moved or any(file in self._notes.get(part, ()) for part in kept):
            return index.rewritten(self._lines_of(kept))
        return index.rewritten(self._lines_with_link(kept, file))

    def _lines_with_link(self, kept: list[Part], file: str) -> list[int | str]:
        """The lines that stay, with the link at the top, where no overflow can cut it off."""
        above = list(itertools.takewhile(self._stays_above_the_link, kept))
        below = kept[len(above) :]
        lines = self._lines_of(above)
        if above:
            lines.append("")
        lines.append(f"- [Older entries]({file}) — read this when a topic is not listed here")
        if below and not is_list_item(self._index.lines[below[0].start]):
            lines.append("")
        return lines + self._lines_of(below)

    def _stays_above_the_link(self, part: Part) -> bool:
        title = self._index.title
        return part.start <= title.start if title else part.kind is PartKind.UNLOADED

    def _note_with(self, moved: list[Part], file: str, content: bytes | None) -> bytes:
        """The overflow note with the moved parts added, unless it has them already."""
        note = MemoryIndex(content or b"")
        there = _texts_of_parts(note)
        texts = {part.start: self._text_of(part) for part in self._index.parts}
        new = [
            part
            for part in moved
            if not there.issuperset(texts[start] for start in (part.start, *part.under))
        ]
        if not new:
            return content or b""
        if content:
            lines: list[int | str] = [*range(len(note.lines))]
        else:
            fields = [f"name: {file.removesuffix('.md')}", f"description: {_ABOUT}"]
            lines = ["---", *fields, "metadata:", "  type: reference", "---"]
            note.newline = self._index.newline
        lines += ["", "# Moved from MEMORY.md", ""]
        for line in self._lines_of(self._with_headings(new)):
            lines.append(line if isinstance(line, str) else self._index.lines[line])
        return note.rewritten(lines)

    def _with_headings(self, parts: list[Part]) -> list[Part]:
        starts = {start for part in parts for start in (part.start, *part.under)}
        return [part for part in self._index.parts if part.start in starts]

    def _lines_of(self, parts: list[Part]) -> list[int | str]:
        """The lines of these parts, for `rewritten`."""
        lines: list[int | str] = []
        for above, part in zip([None, *parts], parts, strict=False):
            if above and self._needs_a_blank_line(above, part):
                lines.append("")
            lines += range(part.start, part.end)
        return lines

    def _needs_a_blank_line(self, above: Part, part: Part) -> bool:
        """Whether a blank line goes between two parts. Neighbours keep their spacing."""
        lines = self._index.lines
        if above.end == part.start:
            return False
        if not lines[part.start - 1].strip():
            return True
        is_one_list = part.kind is PartKind.ROW or above.kind is part.kind is PartKind.ENTRY
        follows_its_heading = above.kind is PartKind.HEADING and bool(lines[above.end].strip())
        return not is_one_list and not follows_its_heading

    def _text_of(self, part: Part) -> tuple[str, ...]:
        return tuple(self._index.lines_of(part))


def _texts_of_parts(index: MemoryIndex) -> set[tuple[str, ...]]:
    return {tuple(index.lines_of(part)) for part in index.parts}
