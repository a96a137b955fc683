"""Shortening a MEMORY.md by moving whole entries into a note that it links to."""

import bisect
import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from ..claude import loading, notes
from ..claude.files import as_text, decode, encode
from .index_layout import Part, PartKind, is_list_item, parts_of, secret_lines
from .index_lines import framed, pieces_of, plain_lines
from .link_graph import LinkGraph

# Some way below the client's warning, so that the next note does not bring it back.
_MOST_LINES, _MOST_UNITS = loading.NEAR_LINES - 10, loading.NEAR_UNITS - 1_250
_NEWEST = 10  # entries, which stay even if feedback alone would fill the file
_LONGEST_PREAMBLE = 10  # lines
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


def note_to_use(text_of: Callable[[str], str | None], is_free: Callable[[str], bool]) -> str:
    """The one from an earlier overflow, unless it ends in open code. Never a user's own note."""
    number = 1
    while True:
        file = f"older-entries-{number}.md" if number > 1 else "older-entries.md"
        if is_overflow_note(file, text := text_of(file) or ""):
            if not [*pieces_of(text.split("\n"))][-1].is_open:
                return file
        elif is_free(file):
            return file
        number += 1


class Overflow:
    def __init__(self, index: bytes, graph: LinkGraph) -> None:
        text = decode(index)
        self._graph = graph
        self._mark = "\ufeff" * text.startswith("\ufeff")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        text = text.removeprefix(self._mark)
        ended = text if text.endswith("\n") else text + self._newline
        self._lines = re.findall(r"[^\n]*\n", ended)
        self._parts = parts_of(index)
        by_line: dict[int, list[str]] = {}
        for file, link in graph.mentions(text):
            by_line.setdefault(link.line, []).append(file)
        self._notes = {p: [f for n in p.numbers for f in by_line.get(n, ())] for p in self._parts}
        hidden = secret_lines(text)
        used = {start for part in self._parts if part.is_content for start in part.under}
        # A heading with nothing below it moves like an entry. A secret is never copied.
        self._movable = [
            part
            for part in self._parts
            if (part.is_content or part.kind is not PartKind.UNLOADED and part.start not in used)
            and not part.touches(hidden)
            and not any(map(is_overflow_name, self._notes[part]))
            and part is not self._title
        ]

    @property
    def _title(self) -> Part | None:
        first = next((part for part in self._parts if part.kind is not PartKind.UNLOADED), None)
        return first if first and self._lines[first.start].startswith("# ") else None

    def can_be_mended(self) -> bool:
        return self._loaded(self._movable, "older-entries.md").first_dropped is None

    def shortened(self, file: str, note: bytes | None, mtimes: Mapping[str, int]) -> Shortened:
        """`note` is what `file` holds so far."""
        order = self._most_wanted_first(mtimes)

        def is_too_long(kept: int) -> bool:
            loaded = self._loaded(order[kept:], file)
            return loaded.lines > _MOST_LINES or loaded.units > _MOST_UNITS

        moved = order[bisect.bisect_left(range(1, len(order) + 1), True, key=is_too_long) :]
        return Shortened(self._index(moved, file), self._note(moved, file, note), len(moved))

    def _most_wanted_first(self, mtimes: Mapping[str, int]) -> list[Part]:
        ages, age = {}, 0
        for part in self._movable:  # one with no note is as old as the entry above it
            age = max((mtimes[file] for file in self._notes[part]), default=age)
            ages[part] = age, part.start
        newest = sorted(self._movable, key=ages.__getitem__, reverse=True)
        first_entry = next(
            (p.start for p in self._movable if p.kind in (PartKind.ENTRY, PartKind.ROW)), 0
        )
        preamble = [p for p in self._movable if p.end <= min(first_entry, _LONGEST_PREAMBLE)]
        order = [*preamble, *newest[:_NEWEST], *filter(self._is_feedback, newest), *newest]
        return sorted(dict.fromkeys(order), key=self._is_huge)

    def _is_feedback(self, part: Part) -> bool:
        types = (notes.parse(self._graph.text_of(file) or "").type for file in self._notes[part])
        names = (*self._notes[part], *(self._lines[start] for start in part.under))
        return "feedback" in types or any("feedback" in name.lower() for name in names)

    def _is_huge(self, part: Part) -> bool:
        units = loading.units_of(self._text(part))
        return len(part.numbers) > _MOST_LINES / 3 or units > _MOST_UNITS / 3

    def _loaded(self, moved: Collection[Part], file: str) -> loading.Loaded:
        return loading.load(as_text(self._index(moved, file)))

    def _index(self, moved: Collection[Part], file: str) -> bytes:
        gone, movable = set(moved), set(self._movable)
        context = {start for part in self._parts for start in part.under}
        staying = [
            p for p in self._parts if p not in gone and (p in movable or p.start not in context)
        ]
        kept = self._with_context([*staying, *filter(None, [self._title])])
        if not moved or any(file in self._notes[part] for part in kept):
            return encode(self._mark + self._joined(kept))
        # The link goes at the top, where the next overflow cannot cut it off.
        top = next((n for n, p in enumerate(kept) if p.kind is not PartKind.UNLOADED), len(kept))
        top += bool(self._title)
        is_list = top < len(kept) and is_list_item(self._lines[kept[top].start])
        link = f"- [Older entries]({file}) — read this when a topic is not listed here"
        above = self._joined(kept[:top]) + self._newline * bool(top)
        below = self._newline * (not is_list and top < len(kept)) + self._joined(kept[top:])
        return encode(self._mark + above + link + self._newline + below)

    def _note(self, moved: list[Part], file: str, note: bytes | None) -> bytes:
        """An entry that a session has written back into MEMORY.md is not added again."""
        there = framed(plain_lines(note or b""))
        texts = {p.start: "\n" + self._text(p).replace("\r\n", "\n") for p in self._parts}
        new = [p for p in moved if not all(texts[start] in there for start in (p.start, *p.under))]
        fields = f"name: {file[:-3]}\ndescription: {_ABOUT}\nmetadata:\n  type: reference"
        opening = "" if note else f"---\n{fields}\n---\n"
        opening += "\n" * bool(note and not note.endswith(b"\n")) + "\n# Moved from MEMORY.md\n\n"
        addition = opening.replace("\n", self._newline) + self._joined(self._with_context(new))
        return (note or b"") + encode(addition) * bool(new)

    def _with_context(self, parts: list[Part]) -> list[Part]:
        starts = {start for part in parts for start in (part.start, *part.under)}
        return [part for part in self._parts if part.start in starts]

    def _joined(self, parts: list[Part]) -> str:
        """Neighbours keep their spacing, as one blank line at most."""
        pieces = []
        for above, part in zip([None, *parts], parts, strict=False):
            if above and above.end < part.start:
                is_run = part.kind is PartKind.ROW or above.kind is part.kind is PartKind.ENTRY
                is_run |= above.kind is PartKind.HEADING and bool(self._lines[above.end].strip())
                if not is_run or not self._lines[part.start - 1].strip():
                    pieces.append(self._newline)
            pieces.append(self._text(part))
        return "".join(pieces)

    def _text(self, part: Part) -> str:
        return "".join(self._lines[part.start : part.end])
