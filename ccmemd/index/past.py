"""The stores as they stood at an earlier moment."""

from ..errors import Failure
from ..times import local
from .reader import Reader
from .records import Span, Store

_TALLIED = ("file_count", "note_count", "total_size_bytes", "modified_at")


def stores_at(reader: Reader, moment: float) -> tuple[list[Store], float | None]:
    """Every store seen by then, REMOVED ones too, and the last scan at or before then.

    Pins and relinks have no history, so they are as they are now.
    """
    scanned_at = reader.value("SELECT max(at) FROM v_scans WHERE at <= ?", moment)
    if scanned_at is None:
        first = reader.value("SELECT min(at) FROM v_scans")
        if first is None:
            raise Failure("no scan has finished yet", "Run `ccmemd scan`.")
        raise Failure(
            f"nothing is known of {local(moment)}, which is before the first scan",
            f"Name a time from {local(first, '%Y-%m-%d %H:%M:%S')} on.",
        )
    spans: dict[int, list[Span]] = {}
    for span in reader.spans():
        if span.since <= moment:
            spans.setdefault(span.store_id, []).append(span)
    query = f"SELECT store_id, {', '.join(_TALLIED)} FROM v_tallies WHERE id IN "
    tallies = {row[0]: row[1:] for row in reader.rows(f"{query}({last_tallies('<=')})", moment)}
    stores = [
        _as_it_stood(store, spans[store.id])._replace(
            **dict(zip(_TALLIED, tallies.get(store.id, (0, 0, 0, None)), strict=True))
        )
        for store in reader.every_store()
        if store.id in spans
    ]
    return stores, scanned_at


def last_tallies(comparison: str) -> str:
    """SQL for the id of each store's last tally before a moment, which is its parameter."""
    return f"""SELECT (
        SELECT id FROM v_tallies WHERE store_id = s.id AND at {comparison} ?
        ORDER BY at DESC, id DESC LIMIT 1
    ) FROM v_stores s"""


def _as_it_stood(store: Store, spans: list[Span]) -> Store:
    span = spans[-1]
    if span.until is None:
        return store
    never_existing = all(earlier.status != "EXISTING" for earlier in spans)
    return store._replace(
        status=span.status,
        reason=span.reason,
        evidence=span.evidence,
        path=span.path,
        candidates=[store.workspace] if span.path is None and store.workspace else [],
        moved_to=span.moved_to,
        detail=None,
        since=span.since,
        orphaned_since=span.orphaned_since,
        orphaned_at_first_sight=span.status == "ORPHANED" and never_existing,
    )
