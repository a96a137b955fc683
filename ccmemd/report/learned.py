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
    changes, changed = (
        NetChanges(reader, report.start),
        reviews.stores_changed(reader, report.start),
    )
    stores = [
        one.store
        for one in report.standings
        if any(store.id in changed for store in (one.store, *one.earlier))
        and (report.subject or changes.standing_for(one.store).id == one.store.id)
    ]
    stores.sort(key=lambda store: store.modified_at or 0, reverse=True)
    found = [
        (store, change)
        for store in stores[:_MOST_PROJECTS]
        for change in changes.of(store)
        if _is_learning(change)
    ]
    found.sort(key=lambda pair: pair[1].at, reverse=True)
    new = sum(change.event is NetEvent.CREATED for _, change in found)
    latest = [
        LearnedNote(_title(change), store, change.at, change.event is NetEvent.CREATED)
        for store, change in found[:_MOST_TITLES]
    ]
    projects = len({store.id for store, _ in found})
    return Learned(new, len(found) - new, projects, latest, len(stores) > _MOST_PROJECTS)


def _is_learning(change: NetChange) -> bool:
    """MEMORY.md only lists the notes, and a new name alone teaches nothing."""
    is_same = change.event is NetEvent.RENAMED and change.before == change.after
    is_note = is_note_name(change.file) and change.file != MEMORY_INDEX
    return is_note and change.event is not NetEvent.DELETED and not is_same


def _title(change: NetChange) -> str:
    """Masked before it is cut, since half a secret is no longer recognised."""
    title = redact(notes.title(change.file, as_text(change.after or b"")))
    return title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"
