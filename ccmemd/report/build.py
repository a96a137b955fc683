"""The report's facts, which every format shows."""

import time
from collections import Counter
from typing import NamedTuple

from ..classify.verdict import Status
from ..errors import Failure
from ..index.read import Reader, Span, Store
from ..index.read.past import required_scans, tallies_from
from ..index.read.relinks import copy_times
from ..projects.lineage import Lineage
from ..projects.usage import Freshness, freshness_of, last_used
from ..text.times import MINUTE, ago, duration_words, iso, local
from .counting import Records, fill
from .counts import settled_among
from .happenings import Happening, Headline, happenings_of, headlines_of
from .periods import Gap, Period, Unit, calendar, with_gaps
from .relinked import Handovers

_STATUS_ORDER = (Status.ORPHANED, Status.UNRESOLVED, Status.EXISTING, Status.REMOVED)


class Standing(NamedTuple):
    """One store, now."""

    store: Store
    spans: list[Span]  # its project's, across moves
    used_at: float | None
    freshness: Freshness | None
    seconds_in_status: float
    at_least: bool  # it had this status before it was first seen
    project: str
    earlier: list[Store]  # the stores that the project had before it moved
    is_relinked: bool

    @property
    def is_length_unknown(self) -> bool:
        return self.at_least and self.seconds_in_status < MINUTE

    @property
    def in_status(self) -> str:
        if self.is_length_unknown:
            return "unknown"
        return ("≥ " if self.at_least else "") + duration_words(self.seconds_in_status)

    @property
    def paths(self) -> list[str]:
        """Every folder at which the project is or was."""
        stores = (*self.earlier, self.store)
        return [path for one in stores for path in (one.workspace, one.moved_to) if path]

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
            "project": self.project,
            "relinked": self.is_relinked,
        }


class Report(NamedTuple):
    subject: Store | None  # None for every store
    now: float
    first_scan: float
    last_scan: float
    unit: Unit
    periods: list[Period]
    gaps: list[Gap]
    happenings: list[Happening]  # oldest first
    headlines: list[Headline]  # the same for people
    standings: list[Standing]  # those that want attention first
    relinked: list[Standing]  # only scripts get these
    projects: dict[int, str]  # by store id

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

    @property
    def is_first_day(self) -> bool:
        return local(self.first_scan, "%F") == local(self.now, "%F")

    @property
    def unscanned_days(self) -> int:
        return sum(gap.days for gap in self.gaps)

    def counts(self) -> Counter[str]:
        """Stores by status, in lower case, and by freshness."""
        statuses = Counter(one.store.status.lower() for one in self.standings)
        return statuses + Counter(one.freshness.value for one in self.standings if one.freshness)

    def as_json(self) -> dict[str, object]:
        return {
            "generated_at": iso(self.now),
            "first_scan": iso(self.first_scan),
            "scanned_at": iso(self.last_scan),
            "store": self.subject and self.subject.name,
            "by": self.unit.value,
            "periods": [period.as_json() for period in self.periods],
            "events": [
                one.as_json()
                | {"project": self.projects[one.store.id], "relinked": one.is_relinked}
                for one in self.happenings
            ],
            "stores": [standing.as_json() for standing in self.standings + self.relinked],
        }


def build(reader: Reader, subject: Store | None, since: float, unit: Unit) -> Report:
    scans = required_scans(reader)
    first_scan, last_scan = min(scans), max(scans)
    now = max(time.time(), last_scan)  # the clock may have been set back
    if since > now:
        raise Failure(f"{local(since)} is still to come", "Name a date in the past, or 90d.")
    periods, gaps = with_gaps(calendar(max(since, first_scan), now, unit), scans, now)
    start, lineage, everyone = periods[0].start, Lineage(reader), reader.every_store()

    stores = _stores_of(subject, lineage, everyone) if subject else everyone
    ids = {store.id for store in stores}
    spans: dict[int, list[Span]] = {store.id: [] for store in everyone}
    for span in reader.spans():
        spans[span.store_id].append(span)
    settled = settled_among(lineage, [store for store in stores if store is not subject])
    # A store that another folder has taken over gives the project only its past.
    taken_over = {s.id for s in stores if subject and lineage.live(s).id != subject.id}
    handovers = Handovers(lineage, spans, (s for s in stores if s.id in settled | taken_over))

    happenings = [
        one
        for store in stores
        for one in happenings_of(store, spans[store.id], first_scan)
        if one.at >= start and not (store.id in taken_over and handovers.covers(store.id, one.at))
    ]
    happenings.sort(key=lambda happening: happening.at)
    headlines = headlines_of([h for h in happenings if not handovers.covers(h.store.id, h.at)])

    used, projects = last_used(reader, everyone), lineage.keys(everyone)
    earlier: dict[int, list[Store]] = {}
    for store in filter(lineage.is_superseded, stores):
        earlier.setdefault(lineage.live(store).id, []).append(store)
    if subject:
        earlier[subject.id] = [store for store in stores if store.id != subject.id]

    def standing(store: Store) -> Standing:
        before = earlier.get(store.id, [])
        past = [span for one in (*before, store) for span in handovers.outside(spans[one.id])]
        users = (one.id for one in (*before, store) if one.id not in taken_over)
        used_at = max((used[one] for one in users if one in used), default=None)
        # As in `status`, an orphan's time runs on while its drive is away.
        seconds = max(0, now - (store.orphaned_since or store.since))
        at_least = store.orphaned_at_first_sight or store.since <= first_scan
        state = freshness_of(store, used_at, now), seconds, at_least
        return Standing(
            store, past, used_at, *state, projects[store.id], before, store.id in settled
        )

    shown = [s for s in stores if s is subject or _is_shown(s, start) and s.id not in taken_over]
    standings = sorted(map(standing, shown), key=_attention)

    copies: dict[int, float] = {}
    for one in lineage.relinks:
        if one.heir_id in ids and one.store_id in ids:
            copies |= copy_times(reader, one.store_id, one.heir_id, one.through)
    tallies = tallies_from(reader, ids if subject else None, start)
    own_spans = [span for store in stores for span in spans[store.id]]
    records = Records(everyone, scans, own_spans, tallies, happenings, copies.values())
    return Report(
        subject=subject,
        now=now,
        first_scan=first_scan,
        last_scan=last_scan,
        gaps=gaps,
        unit=unit,
        periods=fill(periods, records, handovers, now),
        happenings=happenings,
        headlines=headlines,
        standings=[one for one in standings if not one.is_relinked],
        relinked=[one for one in standings if one.is_relinked],
        projects=projects,
    )


def _stores_of(subject: Store, lineage: Lineage, everyone: list[Store]) -> list[Store]:
    """Every store that holds a part of the project's history, the live one last."""
    ids = {*lineage.sources(subject), *(store.id for store in lineage.members(subject))}
    return [*(store for store in everyone if store.id in ids - {subject.id}), subject]


def _is_shown(store: Store, start: float) -> bool:
    return not store.is_removed or store.since >= start


def _attention(one: Standing) -> tuple[bool, int, float, str]:
    return (
        one.freshness is not Freshness.STALE_IN_USE,
        _STATUS_ORDER.index(one.store.status),
        -(one.store.modified_at or 0),
        one.store.label,
    )
