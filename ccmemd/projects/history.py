"""A project's one history, from all the stores that it has had."""

import math

from ..classify.verdict import Status
from ..index.read import Event, Reader, Span, Store
from .lineage import Lineage


def events_of(
    reader: Reader, store: Store, *, with_copies: bool = False, lineage: Lineage | None = None
) -> list[Event]:
    """Oldest first. What a relink only repeated in the next store is left out by default."""
    sources = (lineage or Lineage(reader)).sources(store)
    events = sorted(e for one, last in sources.items() for e in reader.events(one) if e.id <= last)
    if len(sources) == 1 or with_copies:
        return events
    own_last = {event.file: event.id for event in events if event.store_id == store.id}
    kept: list[Event] = []
    latest: dict[str | None, Event] = {}
    for event in events:
        before = latest.get(event.file)
        is_copy = before and before.store_id != event.store_id and _state(before) == _state(event)
        # The live store has the last word on a name that both stores used.
        if not is_copy and event.id <= own_last.get(event.file, math.inf):
            kept.append(event)
        latest[event.file] = event
    return kept


def log_of(
    reader: Reader,
    store: Store | None,
    since: float = 0,
    after: int = 0,
    lineage: Lineage | None = None,
) -> list[Event]:
    """Also what was written to an earlier store after its relink. None is every store."""
    if store is None:
        return reader.events(since=since, after=after)
    lineage = lineage or Lineage(reader)
    sources, events = lineage.sources(store), events_of(reader, store, lineage=lineage)
    for earlier in lineage.members(store)[:-1]:
        later = reader.events(earlier.id, after=int(sources.get(earlier.id, 0)))
        if earlier.real_folder != store.real_folder:
            events += [event for event in later if event.file and event.event != "deleted"]
    return sorted(event for event in events if event.at >= since and event.id > after)


def spans_of(reader: Reader, store: Store) -> list[Span]:
    """A relink ends the span that the old store was in. The present one comes last."""
    lineage = Lineage(reader)
    sources, spans = lineage.sources(store), []
    for store_id, through in sources.items():
        ends = [r.at for r in lineage.out_of(store_id) if r.through <= through]
        for span in reader.spans(store_id):
            until = span.until or math.inf
            if store_id != store.id or span.until and span.status != Status.EXISTING:
                until = min([until, *(end for end in ends if end >= span.since)])
            if store_id == store.id or span.since <= max(ends):
                spans.append(span._replace(until=None if until == math.inf else until))
    return sorted(spans, key=lambda span: (span.until is None, span.since, span.id))


class OneSetOfNotes:
    """Tells which notes of earlier stores are still the project's own, and not old copies."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.lineage = Lineage(reader)
        self._last_events: dict[int, dict[str | None, Event]] = {}

    def includes(self, store: Store, file: str, *, is_deleted: bool = False) -> bool:
        if not self.lineage.is_superseded(store):
            return True
        live = self.lineage.live(store)
        if live.id not in self._last_events:
            events = log_of(self._reader, live, lineage=self.lineage)
            self._last_events[live.id] = {event.file: event for event in events}
        last = self._last_events[live.id].get(file)
        if last is None or last.store_id != store.id or is_deleted != (last.event == "deleted"):
            return False
        return is_deleted or last.id > self.lineage.sources(live).get(store.id, 0)


def _state(event: Event) -> tuple[object, ...]:
    is_gone = event.event == "deleted"
    return (is_gone,) if is_gone else (event.digest, event.size, event.old_file)
