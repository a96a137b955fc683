"""Each note's past, read from the file events."""

import math
import os
from collections.abc import Iterable, Iterator

from ..claude.files import LARGEST_KEPT
from ..errors import Failure
from ..index.read import Event, Reader, Store
from ..index.read.journal import Stage, created_files
from ..plans.plan import look_at
from ..projects.history import events_of
from ..text.times import MINUTE

BURST_GAP = 2 * MINUTE
RENAMED_AWAY = "renamed away"
WHY_NOT_KEPT = f"over {LARGEST_KEPT >> 20} MB, unreadable, excluded or forgotten"

History = dict[str, list[Event]]  # by note, oldest first


def history_of(reader: Reader, store: Store) -> History:
    """Each note's events, across every store that the project has had."""
    return by_note(events_of(reader, store))


def by_note(events: Iterable[Event]) -> History:
    """The events by note. A rename stands under the old name too, as RENAMED_AWAY."""
    history: History = {}
    for event in events:
        if event.old_file:
            away = event._replace(file=event.old_file, event=RENAMED_AWAY, old_file=None)
            history.setdefault(event.old_file, []).append(away)
        if event.file:
            history.setdefault(event.file, []).append(event)
    return history


def exists_after(event: Event) -> bool:
    return event.event not in ("deleted", RENAMED_AWAY)


def content_of(reader: Reader, store: Store | None, event: Event) -> bytes | None:
    """A version's text. An excluded store has none but the one that is still on disk."""
    if not store or not store.is_excluded:
        return reader.content(event.digest)
    state = look_at(f"{store.notes_folder}/{event.file}")
    is_that_one = state and (len(state.content), state.mtime_ns) == (event.size, event.mtime_ns)
    return state.content if state and is_that_one else None


def events_of_note(history: History, file: str) -> list[Event]:
    """A note's events, with those that it had under earlier names."""
    events = []
    name = file
    before = math.inf
    while True:
        own = [event for event in history.get(name, ()) if event.id < before]
        events += own
        arrival = next((event for event in reversed(own) if event.old_file), None)
        if arrival is None or arrival.old_file is None:
            break
        name = arrival.old_file
        before = arrival.id
    return sorted(events, key=lambda event: event.id)


def find_version(reader: Reader, store: Store, file: str | None, number: int) -> Event:
    events = events_of(reader, store, with_copies=True)
    events = events if file is None else events_of_note(by_note(events), file)
    for event in events:
        if event.id == number and event.file:
            return event
    raise Failure(
        f"v{number} is not a version of {file or f'a note in {store.label}'}",
        f"`ccmemd log {store.argument}` lists the versions.",
    )


def without_undone_restores(reader: Reader, store: Store, history: History) -> History:
    """The history without restores that were undone, which leave a loss as it was."""
    undone = created_files(reader, Stage.UNDONE)
    plain = {}
    for file, events in history.items():
        while (
            len(events) > 2
            and events[-1].on_purpose
            and events[-3].event == "deleted"
            and events[-3].digest == events[-2].digest == events[-1].digest
            and (os.path.realpath(f"{store.folder}/{file}"), events[-1].digest) in undone
        ):
            events = events[:-2]
        plain[file] = events
    return plain


def version_at(events: list[Event], moment: float) -> Event | None:
    """What a note held then, or None if there was no such note."""
    earlier = [event for event in events if event.at <= moment]
    if earlier:
        return earlier[-1] if exists_after(earlier[-1]) else None
    # Retention may have dropped its creation, but a deletion names what went.
    first = events[0]
    return first if not exists_after(first) and (first.mtime_ns or 0) / 1e9 <= moment else None


def bursts(events: Iterable[Event]) -> Iterator[list[Event]]:
    """The events in runs that came together, newest first. Each scan is a run of its own."""
    burst: list[Event] = []
    for event in sorted(events, key=lambda event: -event.id):
        if burst:
            is_watched = "watcher" in (event.found_by, burst[-1].found_by)
            if burst[-1].at - event.at > (BURST_GAP if is_watched else 0):
                yield burst
                burst = []
        burst.append(event)
    if burst:
        yield burst
