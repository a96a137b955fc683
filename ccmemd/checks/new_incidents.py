"""Looking once at each new file event, for a clobbered MEMORY.md, a gutted note and credentials.

The outcome is one mark in the index, so that `status` and the notices open no note.
"""

import functools
import time
from collections.abc import Iterator

from .. import secrets
from ..claude.files import MEMORY_INDEX, as_text
from ..index.database import Index, set_mark
from ..index.read import Event, Store, incident_state
from ..index.read.incident_state import IncidentState
from ..projects.history import events_of
from .checked_store import CheckedStore
from .guttings import GuttingSearch
from .lookups import Lookups


def catch_up(index: Index, lookups: Lookups) -> Iterator[None]:
    """Look at the new events, in steps. What a first scan or an upgrade finds is no news."""
    state = incident_state.state(lookups.reader)
    last = incident_state.last_event_id(lookups.reader)
    if state and state.through >= last:
        return
    if state:
        yield from _IncidentSearch(lookups, state).steps()
    state = (state or IncidentState(0, 0, {}, {}, {}, {}))._replace(through=last, at=time.time())
    with index.write() as connection:
        set_mark(connection, incident_state.MARK, state.as_json())


class _IncidentSearch:
    """One pass over the new events, which brings the dictionaries of `state` up to date."""

    def __init__(self, lookups: Lookups, state: IncidentState) -> None:
        self._lookups = lookups
        self._reader = lookups.reader
        self._state = state
        self._lineage = lookups.lineage
        self._store = functools.cache(self._reader.store)
        kept = incident_state.kept_events(self._reader, list(state.kept_secrets))
        for erased in state.kept_secrets.keys() - {event.id for event in kept}:
            del state.kept_secrets[erased]
        self._holders: dict[tuple[int, str | None], list[Event]] = {}
        for event in kept:
            self._holders.setdefault((event.store_id, event.file), []).append(event)

    def steps(self) -> Iterator[None]:
        rewritten: dict[int, Store] = {}
        guttings = GuttingSearch(self._reader, self._lineage, self._state.guttings)
        for event in self._reader.each_event(after=self._state.through):
            holder = self._lineage.holder_of(event)
            if holder and event.file and not self._lineage.is_superseded(holder):
                guttings.look_at(holder, event)
            store = self._store(event.store_id)
            if store and event.file and not self._lineage.is_superseded(store):
                if event.file == MEMORY_INDEX or store.id in self._state.clobbers:
                    rewritten[store.id] = store
                if event.event != "renamed" and not store.is_removed:
                    self._look_for_secrets(store, event)
                yield
        guttings.drop_those_pasted_elsewhere()
        for store in rewritten.values():
            self._state.clobbers.pop(store.id, None)
            drops = CheckedStore(store, self._lookups).drops
            drop = next((drop for drop in drops if drop.is_clobber), None)
            if drop:
                self._state.clobbers[store.id] = drop.change.id, drop.change.at, len(drop.notes)
            yield

    def _look_for_secrets(self, store: Store, event: Event) -> None:
        before = event if event.event == "deleted" else None
        if event.event == "modified":
            before = incident_state.event_before(self._reader, event)
        now: set[str] = set() if event.event == "deleted" else self._values(event)
        then = self._values(before)
        holders = self._holders.setdefault((store.id, event.file), [])
        for holder in holders:
            if now and self._values(holder) <= now:  # it is back, where `check` finds it
                self._state.kept_secrets.pop(holder.id, None)
        if before and then - now and event.digest:
            self._state.kept_secrets[before.id] = event.at
            holders.append(before)
        if now - then and self._is_news(store, event, now - then):
            self._state.new_secrets[store.id] = event.id

    def _values(self, event: Event | None) -> set[str]:
        content = self._reader.content(event.digest) if event else None
        return secrets.values_in(as_text(content or b""))

    def _is_news(self, store: Store, event: Event, values: set[str]) -> bool:
        """Whether these credentials are new, and were not just first seen, moved or merged."""
        is_old = (event.mtime_ns or 0) / 1e9 < self._state.at - 1
        if is_old and incident_state.first_event_id(self._reader, store.id) > self._state.through:
            return False
        planned = incident_state.planned_transitions(
            self._reader, f"{store.notes_folder}/{event.file}"
        )
        if any(event.digest in transition for transition in planned):
            return False
        events = events_of(self._reader, store, with_copies=True)
        for digest in {earlier.digest for earlier in events if earlier.id < event.id}:
            text = as_text(self._reader.content(digest) or b"")
            values = {value for value in values if value not in text}
            if not values:
                return False
        return True
