"""The changes that `log` lists, with their stores and authors: once, or as they happen."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from ..index.read import Event, Reader, Store
from ..index.read.authors import WritingSession, sessions_of
from ..projects.history import log_of
from ..projects.lineage import Lineage
from . import authorship, daemon_state, opening

_POLL_SECONDS = 0.2
_SCAN_SECONDS = 5.0


class LoggedChange(NamedTuple):
    event: Event
    store_label: str
    session: WritingSession | None

    def as_json(self) -> dict[str, object]:
        return self.event.as_json() | {"session": self.session.id if self.session else None}


def read(reader: Reader, store: Store | None, since: float) -> list[LoggedChange]:
    """Return the changes to one project's notes, or to all, oldest first."""
    return _described(reader, log_of(reader, store, since))


def follow(store: Store | None, since: float, *, may_scan: bool) -> Iterator[list[LoggedChange]]:
    """Yield the changes so far, and then each batch of new ones, without end."""
    last_id = 0
    scanned_at = time.monotonic()
    while True:
        with Reader() as reader:
            # The project may have been relinked meanwhile.
            events = log_of(reader, store and Lineage(reader).live(store), since, last_id)
        if events:
            last_id = events[-1].id
            authorship.catch_up_now()
            with Reader() as reader:
                changes = _described(reader, events)
            yield changes
        time.sleep(_POLL_SECONDS)
        is_due = time.monotonic() - scanned_at > _SCAN_SECONDS
        if is_due and may_scan and not daemon_state.read():
            opening.rescan()
            scanned_at = time.monotonic()


def store_labels(reader: Reader) -> dict[int, str]:
    """Return each store's label by its id, for removed stores too."""
    return {store.id: store.label for store in reader.every_store()}


def _described(reader: Reader, events: list[Event]) -> list[LoggedChange]:
    labels = store_labels(reader)
    sessions = sessions_of(reader, (event.id for event in events))
    return [
        LoggedChange(event, labels.get(event.store_id, event.store), sessions.get(event.id))
        for event in events
    ]
