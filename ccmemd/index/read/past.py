"""The stores as they stood at an earlier moment."""

import operator
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ...classify.verdict import Evidence, Reason, Status
from ...claude.files import MEMORY_INDEX
from ...errors import Failure
from ...text.times import local
from .reader import Reader
from .rows import Span, Store

_TALLIED = ("file_count", "note_count", "total_size_bytes", "modified_at")


class Tally(NamedTuple):
    """A store's size after a change."""

    at: float
    store_id: int
    notes: int  # not counting MEMORY.md
    bytes: int
    newest_note_at: float | None
    changes: int


def stores_at(reader: Reader, moment: float) -> tuple[list[Store], float | None]:
    """Every store seen by then, REMOVED ones too, and the last scan at or before then.

    Pins and relinks have no history, so they are as they are now.
    """
    scans = required_scans(reader)
    scanned_at = max((at for at in scans if at <= moment), default=None)
    if scanned_at is None:
        raise Failure(
            f"nothing is known of {local(moment)}, which is before the first scan",
            f"Name a time from {local(min(scans), '%Y-%m-%d %H:%M:%S')} on.",
        )
    spans: dict[int, list[Span]] = {}
    for span in reader.spans():
        if span.since <= moment:
            spans.setdefault(span.store_id, []).append(span)
    query = f"SELECT store_id, {', '.join(_TALLIED)} FROM v_tallies WHERE id IN "
    tallies = {row[0]: row[1:] for row in reader.rows(f"{query}({_last_tallies('<=')})", moment)}
    stores = [
        _as_it_stood(store, spans[store.id])._replace(
            **dict(zip(_TALLIED, tallies.get(store.id, (0, 0, 0, None)), strict=True))
        )
        for store in reader.every_store()
        if store.id in spans
    ]
    return stores, scanned_at


def required_scans(reader: Reader) -> list[float]:
    scans = [at for (at,) in reader.rows("SELECT at FROM v_scans")]
    if not scans:
        raise Failure("no scan has finished yet", "Run `ccmemd scan`.")
    return scans


def tallies_from(reader: Reader, store_ids: Collection[int] | None, start: float) -> list[Tally]:
    """The tallies, oldest first, beginning with each store's last one from before `start`."""
    listed = ", ".join(f"{one:d}" for one in store_ids or ())
    columns = "at, store_id, note_count, total_size_bytes, modified_at"
    # The view would look up the store and its root again for each tally.
    rows = "tallies WHERE +store_id IN (SELECT id FROM v_stores)"
    if store_ids is not None:
        rows += f" AND store_id IN ({listed})"
    before = f"SELECT {columns}, 0 FROM {rows} AND id IN ({_last_tallies('<')})"
    # Reading in the table's order and sorting here takes half the time that SQLite's sort does.
    during = f"SELECT {columns}, changes FROM {rows} AND +at >= ? ORDER BY id"
    found = reader.numbers(before, start) + reader.numbers(during, start)
    found.sort(key=operator.itemgetter(0))
    memory_indexes = _MemoryIndexes(reader)
    tallies = []
    for at, store_id, notes, size, newest_note_at, changes in found:
        if notes and memory_indexes.was_there(store_id, at):
            notes -= 1
        tallies.append(Tally(at, store_id, notes, size, newest_note_at, changes))
    return tallies


class _MemoryIndexes:
    """When each store had a MEMORY.md, which the index counts among its notes."""

    def __init__(self, reader: Reader) -> None:
        self._there_now = reader.stores_with_memory_index()
        self._comings_and_goings: dict[int, list[tuple[float, bool]]] = defaultdict(list)
        query = """SELECT store_id, at, event = 'deleted' OR file != ?1 FROM v_events
            WHERE event != 'modified' AND ?1 IN (file, old_file) ORDER BY id"""
        for store_id, at, went in reader.rows(query, MEMORY_INDEX):
            self._comings_and_goings[store_id].append((at, bool(went)))

    def was_there(self, store_id: int, moment: float) -> bool:
        """Judges by what happened next, since old events are thinned out."""
        for at, went in self._comings_and_goings.get(store_id, ()):
            if at > moment:
                return went
        return store_id in self._there_now


def _last_tallies(comparison: str) -> str:
    """SQL for the id of each store's last tally before a moment, which is its parameter."""
    return f"""SELECT (
        SELECT id FROM v_tallies WHERE store_id = s.id AND at {comparison} ?
        ORDER BY at DESC, id DESC LIMIT 1
    ) FROM v_stores s"""


def _as_it_stood(store: Store, spans: list[Span]) -> Store:
    span = spans[-1]
    if span.until is None:
        return store
    never_existing = all(earlier.status != Status.EXISTING for earlier in spans)
    return store._replace(
        status=Status(span.status),
        reason=Reason(span.reason),
        evidence=Evidence(span.evidence),
        path=span.path,
        candidates=[store.workspace] if span.path is None and store.workspace else [],
        moved_to=span.moved_to,
        detail=None,
        since=span.since,
        orphaned_since=span.orphaned_since,
        orphaned_at_first_sight=span.status == Status.ORPHANED and never_existing,
    )
