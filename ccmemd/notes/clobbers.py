"""The one test of whether entries left MEMORY.md by accident, while their notes stayed.

Whoever compacts MEMORY.md has it before them, and chooses. An accident leaves other traces: the
file is written from nothing, is cut off, or is written from an older copy.
"""

import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX, as_text, is_archived
from ..claude.memory_index import MemoryIndex
from ..index.read import Event, Reader, Store, incident_state
from ..index.read.journal import Stage
from ..projects.lineage import Lineage
from . import deliberate_drops
from .dropped_entries import FEWEST, is_large_share, no_longer_reached
from .link_graph import LinkGraph
from .versions import History, exists_after, history_of

# Whoever kept this share of the entries, or this many, did not write from nothing.
_KEPT_SHARE = 1 / 4
_KEPT_MANY = 20
_COPIED_SHARE = 3 / 4  # of the lines of an older version
_OLDEST_COPY = 50  # versions back
_DATE = re.compile(r"20\d\d[-_]?[01]\d[-_]?[0-3]\d")


class Drop(NamedTuple):
    """One change to MEMORY.md, and the notes that have had no entry since."""

    before: Event
    change: Event
    notes: list[str]
    is_accident: bool
    is_clobber: bool  # an accident that took a large share of the entries


def is_clobber(
    before: bytes,
    after: bytes,
    remaining_notes: Collection[str],
    read: Callable[[str], bytes | None],
    earlier: Iterable[bytes] = (),
    meant: Collection[str] = (),
) -> bool:
    """Whether an accident took a large share of the entries of notes that are still there.

    `read` gives a note's content, so that entries moved into a linked note count as kept.
    `earlier` gives the versions of MEMORY.md, newest first. Those from `before` back tell whether
    `after` was written from a stale copy. `meant` are the notes whose entries went on purpose.
    """
    graph = LinkGraph(remaining_notes, (), lambda file: as_text(read(file) or b""))
    old = _Version(graph, before)
    new = _Version(graph, after)
    if not is_large_share(old.listed - new.listed, old.listed):
        return False  # known without opening a note
    rewrite = _Rewrite(graph, old, new)
    if not is_large_share(rewrite.taken.difference(meant), rewrite.before.listed):
        return False
    older = itertools.dropwhile(lambda content: content != before, earlier)
    return rewrite.is_accident(_Version(graph, content) for content in older)


def earlier_versions(reader: Reader, store: Store) -> Iterator[bytes]:
    """A store's latest versions of MEMORY.md, newest first, read only once they are wanted."""
    events = history_of(reader, store).get(MEMORY_INDEX, [])
    for event in reversed(events[-_OLDEST_COPY:]):
        content = reader.content(event.digest)
        if content is not None:
            yield content


def dropped_on_purpose(reader: Reader, store: Store, notes: Collection[str]) -> set[str]:
    """Those of the notes whose entries a session took out knowingly, and that had none since."""
    if not deliberate_drops.are_on_record():
        return set()
    times: dict[str, float] = {}
    for source in filter(None, map(reader.store, Lineage(reader).sources(store))):
        for note, at in deliberate_drops.times_of(source.notes_folder, notes).items():
            times[note] = max(at, times.get(note, 0))
    if not times:
        return set()
    graph = LinkGraph(notes, (store.folder, store.notes_folder), lambda file: None)
    meant = set(times)
    for event in history_of(reader, store).get(MEMORY_INDEX, []):
        earlier = {note for note in meant if times[note] < event.at}
        if earlier and exists_after(event):
            meant -= earlier & graph.listed_in(as_text(reader.content(event.digest) or b""))
    return meant


def drops_in(
    reader: Reader, store: Store, history: History, graph: LinkGraph, unreached: Collection[str]
) -> list[Drop]:
    """The changes that took these notes' entries, newest first."""
    planned = incident_state.planned_transitions(reader, f"{store.notes_folder}/{MEMORY_INDEX}")
    events = history.get(MEMORY_INDEX, [])
    digests = [event.digest if exists_after(event) else None for event in events]

    @functools.lru_cache(maxsize=2 * _OLDEST_COPY)
    def version(digest: str | None) -> _Version:
        return _Version(graph, reader.content(digest) or b"")

    left = set(unreached)
    drops = []
    for number in reversed(range(1, len(events))):
        old = digests[number - 1]
        new = digests[number]
        earlier = digests[max(0, number - _OLDEST_COPY) : number - 1]
        # An undo gives back the state that was, with its own losses.
        was_undone = planned.get((new, old)) in (Stage.UNDOING, Stage.UNDONE)
        if not left or old is None or (was_undone and new == (earlier[-1] if earlier else None)):
            continue
        lost = version(old).listed & left
        if not lost:
            continue
        left -= lost
        rewrite = _Rewrite(graph, version(old), version(new))
        copies = (version(digest) for digest in reversed(earlier) if digest)
        is_accident = (old, new) not in planned and rewrite.is_accident(copies)
        is_large = is_accident and is_large_share(lost, rewrite.before.listed)
        drops.append(Drop(events[number - 1], events[number], sorted(lost), is_accident, is_large))
    return drops


class _Version:
    """One text of MEMORY.md, and which of today's notes it lists."""

    def __init__(self, graph: LinkGraph, content: bytes) -> None:
        self.index = MemoryIndex(content)
        mentions = graph.mentions(self.index.body)
        self.mentions = [(file, link.line) for file, link in mentions if not is_archived(file)]
        self.listed = {file for file, _ in self.mentions}
        self.lines = {line.strip() for line in self.index.lines} - {""}


class _Rewrite:
    """One change to MEMORY.md."""

    def __init__(self, graph: LinkGraph, before: _Version, after: _Version) -> None:
        self.before = before
        self.after = after
        self.taken = no_longer_reached(graph, before.listed - after.listed, after.index.body)
        self._kept = before.listed - self.taken

    def is_accident(self, earlier: Iterable[_Version]) -> bool:
        if self._is_written_from_nothing():
            return True
        if self._is_a_succession():
            return False
        if self._is_cut_off() or self._lost_a_race():
            return True
        return any(self._is_written_from(version) for version in earlier)

    def _is_written_from_nothing(self) -> bool:
        enough = max(FEWEST, min(_KEPT_MANY, _KEPT_SHARE * len(self.before.listed)))
        return len(self._kept) < min(enough, len(self.taken))

    def _is_a_succession(self) -> bool:
        """Whether one dated note, such as a day's status, gave its place to the next."""
        if len(self.taken) != 1:
            return False
        added = self.after.listed - self.before.listed
        series = {_series_of(file) for file in added} - {None}
        return all(_series_of(file) in series for file in self.taken)

    def _is_cut_off(self) -> bool:
        """Whether just the last entries went, and what stood right above them is untouched."""
        first = min((line for file, line in self.before.mentions if file in self.taken), default=0)
        if any(line >= first and file in self._kept for file, line in self.before.mentions):
            return False
        above = [line.strip() for line in self.before.index.lines[: first - 1] if line.strip()]
        return not above or above[-1] in self.after.lines

    def _lost_a_race(self) -> bool:
        """Whether a new entry came while one went from the end of a list, where sessions add."""
        if len(self.taken) >= FEWEST or self.after.listed <= self.before.listed:
            return False
        if len(self.before.lines - self.after.lines) > len(self.taken):
            return False
        index = self.before.index
        taken_parts = {
            index.part_at(line) for file, line in self.before.mentions if file in self.taken
        }
        last_parts = {part for one in index.sections for part in one.parts[-len(self.taken) :]}
        return taken_parts <= last_parts

    def _is_written_from(self, older: _Version) -> bool:
        """Whether the new text is an older one, with none of the entries that came since."""
        still_listed = self.before.listed & self.after.listed
        if not older.listed.isdisjoint(self.taken) or not older.listed >= still_listed:
            return False
        return len(older.lines & self.after.lines) >= _COPIED_SHARE * len(older.lines)


def _series_of(file: str) -> str | None:
    """What stands before the date in a note's name, if it has one."""
    date = _DATE.search(file)
    return file[: date.start()] if date else None
