"""A project's one history, from all the stores that it has had."""

import math

from ..classify.verdict import Status
from ..index.read import Event, Reader, Span, Store
from ..index.read.relinks import PastRelink
from .lineage import Lineage


def events_of(
    reader: Reader, store: Store, *, with_copies: bool = False, lineage: Lineage | None = None
) -> list[Event]:
    """The project's file events, oldest first.

    What a relink only repeated in the next store is left out, unless `with_copies` is set.
    """
    lineage = lineage or Lineage(reader)
    sources = lineage.sources(store)
    events = sorted(e for one, last in sources.items() for e in reader.events(one) if e.id <= last)
    strangers = lineage.strangers_in(store)
    if strangers:
        present = {file.file for file in reader.files(store.id)}
        events = _without_strangers(events, strangers, present)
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


def _without_strangers(
    events: list[Event], strangers: list[PastRelink], present: set[str]
) -> list[Event]:
    """The events without those of other projects that had one of the stores before or after."""

    def is_a_strangers(event: Event) -> bool:
        return any(
            event.store_id == one.store_id
            and event.id <= one.through
            and one.until is not None
            and (one.covers(event.at) or one.covers(event.written_at))
            for one in strangers
        )

    own = []
    has_a_past: set[tuple[int, str | None]] = set()
    for event in events:
        is_taking_out = event.on_purpose and (event.store_id, event.file) not in has_a_past
        if event.file is None or not (is_a_strangers(event) or is_taking_out):
            own.append(event)
            has_a_past.add((event.store_id, event.file))
    # A note that the other project left behind keeps the only past that it has.
    inherited = present - {event.file for event in own}
    return sorted([*own, *(event for event in events if event.file in inherited)])


def log_of(
    reader: Reader,
    store: Store | None,
    since: float = 0,
    after: int = 0,
    lineage: Lineage | None = None,
) -> list[Event]:
    """The project's events, and what was written to an earlier store after its relink.

    With no store, it returns the events of every store.
    """
    if store is None:
        return reader.events(since=since, after=after)
    lineage = lineage or Lineage(reader)
    sources = lineage.sources(store)
    events = events_of(reader, store, lineage=lineage)
    for earlier in lineage.members(store)[:-1]:
        later = reader.events(earlier.id, after=int(sources.get(earlier.id, 0)))
        if earlier.real_folder != store.real_folder:
            events += [event for event in later if event.file and event.event != "deleted"]
    return sorted(event for event in events if event.at >= since and event.id > after)


def spans_of(reader: Reader, store: Store) -> list[Span]:
    """The project's spans, the present one last. A relink ends the span of the old store."""
    lineage = Lineage(reader)
    spans = []
    for store_id, through in lineage.sources(store).items():
        ends = [r.at for r in lineage.out_of(store_id) if r.through <= through]
        for span in reader.spans(store_id):
            until = span.until or math.inf
            if store_id != store.id or (span.until and span.status != Status.EXISTING):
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
        """Whether a store's note, or its deletion, is the last that the project knows of it."""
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
