"""The one test of whether deleted notes are a loss: many at once, with nothing to explain it."""

import functools
import os
import time
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..classify.verdict import Status
from ..claude.files import MEMORY_INDEX, as_text, is_hidden
from ..claude.names import encode
from ..index.read import Event, Reader, Store, StoredFile, deletions, incident_state, workspaces
from ..locations import is_within
from ..projects.lineage import Lineage
from ..text.times import MINUTE
from .link_graph import LinkGraph
from .moved_notes import MovedNotes
from .versions import BURST_GAP, by_note, version_at

_ALWAYS_MANY = 10
_FEWEST = 3
# A scan reads the traces of a purge first, and may reach the store this much later.
_LONGEST_SCAN = 10 * MINUTE
_LONGEST_REWIND = 2  # seconds


class Cause(StrEnum):
    """Why a note was deleted."""

    ACCIDENT = "accident"  # nothing explains it
    COMMAND = "command"  # a plan of ccmemd's removed it
    MOVE = "move"  # it went along with its project
    ARCHIVE = "archive"  # it was moved into a hidden folder of the store
    REWIND = "rewind"
    PURGE = "purge"

    @property
    def applies_everywhere(self) -> bool:
        """Whether other machines should follow. A purge is for this computer only."""
        return self in (Cause.COMMAND, Cause.ARCHIVE, Cause.REWIND)


class Loss(NamedTuple):
    store: Store
    first_event: int
    at: float
    notes: int  # how many are still gone
    has_memory_index: bool  # among those
    moved_to: str | None = None  # where the workspace has gone since its store was emptied


def is_many(gone: int, left: int) -> bool:
    """Whether this many accidental deletions are a loss to a store that has `left` notes."""
    return left == 0 or gone >= _ALWAYS_MANY or gone >= max(_FEWEST, left)


def recent_losses(
    reader: Reader, seconds: float, among: Collection[int] | None = None
) -> list[Loss]:
    """Each store's latest burst of accidental deletions, if many of those notes are still gone."""
    by_store: dict[int, list[Event]] = {}
    lineage = Lineage(reader)
    for event in deletions.not_by_a_command(reader, time.time() - seconds):
        holder = lineage.holder_of(event)
        if holder and (among is None or holder.id in among):
            by_store.setdefault(holder.id, []).append(event)
    causes = Causes(reader)
    losses = []
    for store_id, events in by_store.items():
        store = reader.store(store_id)
        # Looking for causes reads the disk, which a few deletions are not worth.
        if not store or not is_many(len(events), store.note_count):
            continue
        burst = _latest_burst(_accidents_among(reader, causes, events))
        gone = {event.file for event in burst} - {file.file for file in reader.files(store_id)}
        moved_to = None
        if store.is_removed:
            moved_to, notes_there = _after_a_move(reader, lineage, store)
            gone -= notes_there
        if gone and is_many(len(gone), store.note_count) and _is_wanted(reader, store, moved_to):
            # Notes that were restored and went again are a new loss, which is announced anew.
            first_event = min({event.file: event.id for event in burst}.values())
            at = burst[-1].at
            losses.append(Loss(store, first_event, at, len(gone), MEMORY_INDEX in gone, moved_to))
    return losses


def _after_a_move(reader: Reader, lineage: Lineage, store: Store) -> tuple[str | None, set[str]]:
    """The new path of an emptied store's workspace, and the notes that it has there.

    Notes that somebody moved along by hand are not lost.
    """
    from ..projects.occupancy import new_place_of_emptied

    place = new_place_of_emptied(reader, lineage, store)
    if place is None:
        return None, set()
    heirs = reader.stores_in(place.memory)
    return place.workspace, {file.file for heir in heirs for file in reader.files(heir.id)}


def _accidents_among(reader: Reader, causes: "Causes", events: list[Event]) -> list[Event]:
    """The same as `Causes.accidents`, for the deletions in all the stores of one project."""
    found = []
    for store in filter(None, map(reader.store, {event.store_id for event in events})):
        found += causes.accidents(store, [one for one in events if one.store_id == store.id])
    return sorted(found)


class Causes:
    """Finds out why notes were deleted. It remembers what it saw, so keep it for one command."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._history = functools.cache(lambda store_id: by_note(reader.events(store_id)))
        self._hidden_files = functools.cache(self._list_hidden_files)
        self._gained_other_files = functools.cache(self._find_gain_of_other_files)

    def accidents(self, store: Store, events: Sequence[Event]) -> list[Event]:
        """Those of a store's deletions that nothing explains."""
        causes = self.of(store, events)
        return [event for event in events if causes[event.id] is Cause.ACCIDENT]

    def of(self, store: Store, events: Sequence[Event]) -> dict[int, Cause]:
        """The cause of each of a store's deletions, by event id."""
        purged_at = self._purged_at(store)
        causes = {event.id: self._of_one(store, event, purged_at) for event in events}
        unexplained = [event for event in events if causes[event.id] is Cause.ACCIDENT]
        for burst in _bursts(sorted(unexplained)):
            if self._is_a_rewind(store, burst):
                causes.update((event.id, Cause.REWIND) for event in burst)
        return causes

    def archived_as(self, store: Store, event: Event) -> str | None:
        """The file in a hidden folder that a deleted note has become."""
        hidden = self._hidden_files(store.id)
        name = os.path.basename(event.file or "")
        file = hidden.get((event.size, event.mtime_ns)) or hidden.get((event.size, name))
        # A backup that was made earlier explains nothing.
        return file.file if file and self._gained_other_files(store.id, event.at) else None

    def _of_one(self, store: Store, event: Event, purged_at: float | None) -> Cause:
        if event.on_purpose:
            return Cause.COMMAND
        if self._moved_notes.explain(store, event.file or "", event.id, event.at):
            return Cause.MOVE
        if self.archived_as(store, event):
            return Cause.ARCHIVE
        if purged_at and purged_at >= event.at - _LONGEST_SCAN:
            last_write = incident_state.event_before(self._reader, event)
            if last_write is None or last_write.at <= purged_at:
                return Cause.PURGE
        return Cause.ACCIDENT

    @functools.cached_property
    def _moved_notes(self) -> MovedNotes:
        return MovedNotes(self._reader)

    def _purged_at(self, store: Store) -> float | None:
        """When a purge of the store's workspace was last noticed."""
        purges = deletions.purges(self._reader, store.root)
        if not purges or not is_within(store.folder, f"{store.root}/projects"):
            return None
        project = os.path.relpath(store.folder, f"{store.root}/projects").partition("/")[0]
        moments = [at for folder, at in purges.items() if encode(folder) == project]
        launched = (launch.directory for launch in workspaces.launches(self._reader))
        if not moments and store.path and store.path not in launched:
            # Its sessions all began in subfolders, whose purge is then the only trace.
            moments = [at for folder, at in purges.items() if is_within(folder, store.path)]
        return max(moments, default=None)

    def _list_hidden_files(self, store_id: int) -> dict[tuple[int | None, object], StoredFile]:
        """A store's files in hidden folders.

        Each is keyed by size and mtime, which a move keeps, and by size and name, as a copy has.
        """
        hidden: dict[tuple[int | None, object], StoredFile] = {}
        for file in self._reader.files(store_id, only_others=True):
            if is_hidden(os.path.dirname(file.file)):
                hidden[file.size, file.mtime_ns] = file
                hidden[file.size, os.path.basename(file.file)] = file
        return hidden

    def _find_gain_of_other_files(self, store_id: int, at: float) -> bool:
        return deletions.other_files_gained(self._reader, store_id, at) > 0

    def _is_a_rewind(self, store: Store, burst: list[Event]) -> bool:
        from .rewound_notes import were_rewound

        # A rewind takes the notes' lines out of MEMORY.md too.
        versions = self._history(store.id).get(MEMORY_INDEX)
        index = version_at(versions, burst[-1].at + _LONGEST_REWIND) if versions else None
        if index:
            files = [event.file or "" for event in burst]
            graph = LinkGraph(files, (store.folder, store.notes_folder), lambda file: None)
            if graph.listed_in(as_text(self._reader.content(index.digest) or b"")):
                return False
        return were_rewound(store, burst)


def _bursts(events: Sequence[Event]) -> list[list[Event]]:
    """Events, oldest first, in runs with no long pause inside."""
    bursts: list[list[Event]] = []
    for event in events:
        if bursts and event.at - bursts[-1][-1].at <= BURST_GAP:
            bursts[-1].append(event)
        else:
            bursts.append([event])
    return bursts


def _latest_burst(events: Sequence[Event]) -> list[Event]:
    return _bursts(events)[-1] if events else []


def _is_wanted(reader: Reader, store: Store, moved_to: str | None) -> bool:
    """Whether anyone misses the store's notes: not if they expire, or the workspace is gone too."""
    if store.pinned or store.kind.traits.expires or store.is_orphaned:
        return False
    if not store.is_removed or moved_to:
        return True
    if [span.status for span in reader.spans(store.id)][-2:] == [Status.ORPHANED, Status.REMOVED]:
        return False
    from ..disk.sighting import Presence, sight
    from ..disk.view import Disk

    return not store.path or sight(Disk(), store.path).presence is not Presence.MISSING
