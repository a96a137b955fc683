"""The report's facts, which every format shows."""

import time
from collections import Counter
from typing import NamedTuple

from ..classify.verdict import Status
from ..errors import Failure
from ..index.read import Reader, Span, Store
from ..index.read.past import required_scans
from ..projects.usage import Freshness, freshness_of, last_used
from ..text.times import ago, duration_words, iso, local
from .happenings import Happening, happenings_of
from .periods import Period, Unit, calendar, fill

_STATUS_ORDER = (Status.ORPHANED, Status.UNRESOLVED, Status.EXISTING, Status.REMOVED)


class Standing(NamedTuple):
    """One store, now."""

    store: Store
    spans: list[Span]
    used_at: float | None
    freshness: Freshness | None
    seconds_in_status: float
    at_least: bool  # it had this status before it was first seen

    @property
    def in_status(self) -> str:
        return ("≥ " if self.at_least else "") + duration_words(self.seconds_in_status)

    @property
    def written(self) -> str:
        return "" if self.store.modified_at is None else ago(self.store.modified_at)

    @property
    def used(self) -> str:
        return "not seen" if self.used_at is None else ago(self.used_at)

    def as_json(self) -> dict[str, object]:
        store = self.store
        return {
            "name": store.name,
            "root": store.root,
            "kind": store.kind,
            "path": store.workspace,
            "status": store.status,
            "reason": store.reason,
            "since": iso(store.since),
            "seconds_in_status": int(self.seconds_in_status),
            "at_least": self.at_least,
            "last_written": iso(store.modified_at),
            "last_used": iso(self.used_at),
            "freshness": self.freshness and self.freshness.value,
            "notes": store.note_count,
            "bytes": store.total_size_bytes,
            "pinned": store.pinned,
        }


class Report(NamedTuple):
    subject: Store | None  # None for every store
    now: float
    first_scan: float
    unit: Unit
    periods: list[Period]
    happenings: list[Happening]  # oldest first
    standings: list[Standing]  # those that want attention first

    @property
    def title(self) -> str:
        return "Memory freshness" + (f" of {self.subject.label}" if self.subject else "")

    @property
    def start(self) -> float:
        return max(self.first_scan, self.periods[0].start)

    @property
    def extent(self) -> str:
        first, last = (local(moment, "%Y-%m-%d") for moment in (self.start, self.now))
        return f"{first if first == last else f'{first} to {last}'}, by {self.unit}"

    def counts(self) -> Counter[str]:
        """Stores by status, in lower case, and by freshness."""
        statuses = Counter(one.store.status.lower() for one in self.standings)
        return statuses + Counter(one.freshness.value for one in self.standings if one.freshness)

    def as_json(self) -> dict[str, object]:
        return {
            "generated_at": iso(self.now),
            "first_scan": iso(self.first_scan),
            "store": self.subject and self.subject.name,
            "by": self.unit.value,
            "periods": [period.as_json() for period in self.periods],
            "events": [happening.as_json() for happening in self.happenings],
            "stores": [standing.as_json() for standing in self.standings],
        }


def build(reader: Reader, subject: Store | None, since: float, unit: Unit) -> Report:
    scans = required_scans(reader)
    first_scan, last_scan = min(scans), max(scans)
    now = max(time.time(), last_scan)  # the clock may have been set back
    if since > now:
        raise Failure(f"{local(since)} is still to come", "Name a date in the past, or 90d.")
    periods = calendar(max(since, first_scan), now, unit)
    start, store_id = periods[0].start, subject.id if subject else None

    spans = reader.spans(store_id)
    by_store: dict[int, list[Span]] = {}
    for span in spans:
        by_store.setdefault(span.store_id, []).append(span)
    everyone = reader.every_store()
    stores = [subject] if subject else [s for s in everyone if _is_shown(s, start)]
    happenings = [
        happening
        for store in stores
        for happening in happenings_of(store, by_store.get(store.id, []), first_scan)
        if happening.at >= start
    ]
    happenings.sort(key=lambda happening: happening.at)

    used = last_used(reader, everyone)
    standings = [
        _standing(s, by_store.get(s.id, []), used.get(s.id), first_scan, now) for s in stores
    ]
    standings.sort(key=_attention)
    periods = fill(periods, reader, store_id, everyone, spans, happenings, now)
    return Report(subject, now, first_scan, unit, periods, happenings, standings)


def _is_shown(store: Store, start: float) -> bool:
    return not store.is_removed or store.since >= start


def _standing(
    store: Store, spans: list[Span], used_at: float | None, first_scan: float, now: float
) -> Standing:
    # As in `status`, an orphan's time runs on while its drive is away.
    seconds = max(0, now - (store.orphaned_since or store.since))
    at_least = store.orphaned_at_first_sight or store.since <= first_scan
    return Standing(store, spans, used_at, freshness_of(store, used_at, now), seconds, at_least)


def _attention(one: Standing) -> tuple[bool, int, float, str]:
    return (
        one.freshness is not Freshness.STALE_IN_USE,
        _STATUS_ORDER.index(one.store.status),
        -(one.store.modified_at or 0),
        one.store.label,
    )
