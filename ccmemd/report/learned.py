"""What was learned in a report's time: the changes that `review` would show, by title alone.

People share the page, so a note's text stays out of it, and so does a note that has been deleted.
"""

from typing import NamedTuple

from ..claude import notes
from ..claude.files import MEMORY_INDEX, as_text, is_note_name
from ..index.read import Reader, Store, reviews
from ..notes.net_changes import NetChange, NetChanges, NetEvent
from ..secrets import redact
from .build import Report

_MOST_PROJECTS = 100  # each costs a reading of its changed notes
_MOST_TITLES = 50
_LONGEST_TITLE = 100


class LearnedNote(NamedTuple):
    title: str
    store: Store
    at: float
    is_new: bool


class Learned(NamedTuple):
    new: int
    revised: int
    projects: int
    latest: list[LearnedNote]  # newest first
    is_partial: bool  # more projects changed than were read


def learned_in(reader: Reader, report: Report) -> Learned:
    """The notes that were added or revised in the report's time."""
    changes = NetChanges(reader, report.start)
    stores = _changed_stores(reader, report, changes)
    found = []
    for store in stores[:_MOST_PROJECTS]:
        found += [_Found(store, change) for change in changes.of(store) if _is_learning(change)]
    found.sort(key=lambda note: note.change.at, reverse=True)
    new = sum(note.is_new for note in found)
    latest = [
        LearnedNote(_title(note.change), note.store, note.change.at, note.is_new)
        for note in found[:_MOST_TITLES]
    ]
    return Learned(
        new=new,
        revised=len(found) - new,
        projects=len({note.store.id for note in found}),
        latest=latest,
        is_partial=len(stores) > _MOST_PROJECTS,
    )


class _Found(NamedTuple):
    store: Store
    change: NetChange

    @property
    def is_new(self) -> bool:
        return self.change.event is NetEvent.CREATED


def _changed_stores(reader: Reader, report: Report, changes: NetChanges) -> list[Store]:
    """One store for each project that changed, with the one that changed last first."""
    changed_ids = reviews.stores_changed(reader, report.start)
    stores = []
    for standing in report.standings:
        store = standing.store
        past = [*changes.lineage.sources(store), *(one.id for one in standing.earlier)]
        has_changed = not changed_ids.isdisjoint(past)
        if has_changed and (report.subject or changes.standing_for(store).id == store.id):
            stores.append(store)
    return sorted(stores, key=lambda store: store.modified_at or 0, reverse=True)


def _is_learning(change: NetChange) -> bool:
    """Whether a change added to what is known. MEMORY.md and a new name alone add nothing."""
    is_same = change.event is NetEvent.RENAMED and change.before == change.after
    is_note = is_note_name(change.file) and change.file != MEMORY_INDEX
    return is_note and change.event is not NetEvent.DELETED and not is_same


def _title(change: NetChange) -> str:
    """The note's title, masked before it is cut, since half a secret is no longer recognised."""
    title = redact(notes.title(change.file, as_text(change.after or b"")))
    return title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"
