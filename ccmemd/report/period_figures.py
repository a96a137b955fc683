"""The figures at the end of each period of a report, from spans and tallies."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Span, Store
from ..index.read.past import Tally
from ..text.times import DAY
from .periods import Numbers, Period
from .relinked_times import RelinkedTimes
from .store_events import StoreEvent


class Records(NamedTuple):
    """What the index holds about the stores of a report."""

    stores: Sequence[Store]
    scans: Sequence[float]
    spans: Sequence[Span]
    tallies: Sequence[Tally]  # oldest first, from each store's last one before the first period
    events: Sequence[StoreEvent]
    carried: Iterable[float]  # when a relink was seen to carry a note, which is no change
    relinked: RelinkedTimes


def with_figures(periods: Sequence[Period], records: Records, now: float) -> list[Period]:
    """The periods, with figures in those that had a scan.

    What a daemon finds in a period without a scan counts in the next one that has a scan.
    """
    ends = [period.end for period in periods]
    scanned = {bisect.bisect(ends, at) for at in records.scans if at >= periods[0].start}
    status_steps = _status_steps(ends, records.relinked.parts_outside(records.spans))
    found_in = _found_by_period(ends, records, periods[0].start)
    tallies = records.relinked.without_changes(records.tallies)
    cuts = [0, *(bisect.bisect_left(tallies, end, key=attrgetter("at")) for end in ends)]

    latest = _LatestTallies(records.stores)
    statuses: Counter[str] = Counter()
    found: Counter[str] = Counter()
    filled = []
    for position, period in enumerate(periods):
        statuses.update(status_steps[position])
        found.update(found_in[position])
        found["changes"] += latest.advance(tallies[cuts[position] : cuts[position + 1]])
        if position in scanned:
            left_out = records.relinked.stores_at(period.end)
            numbers = _numbers(statuses, found, latest, left_out, min(period.end, now))
            period = period._replace(numbers=numbers)
            found.clear()
        filled.append(period)
    return filled


def _status_steps(ends: Sequence[float], spans: Iterable[Span]) -> dict[int, Counter[str]]:
    """By period, how many stores each status gained, or lost."""
    steps: dict[int, Counter[str]] = defaultdict(Counter)
    for span in spans:
        steps[bisect.bisect(ends, span.since)][span.status] += 1
        if span.until is not None:
            steps[bisect.bisect(ends, span.until)][span.status] -= 1
    return steps


def _found_by_period(
    ends: Sequence[float], records: Records, start: float
) -> dict[int, Counter[str]]:
    """By period, the events of each kind, and the changes to take off for what relinks carried."""
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for event in records.events:
        found[bisect.bisect(ends, event.at)][event.kind] += 1
    for at in records.carried:
        if at >= start:
            found[bisect.bisect(ends, at)]["changes"] -= 1
    return found


class _LatestTallies:
    """Each store's latest tally, moved forward a period at a time."""

    def __init__(self, stores: Sequence[Store]) -> None:
        # By store id. Each period sums or sorts these, which is slower with whole tallies.
        self._notes: dict[int, int] = {}
        self._bytes: dict[int, int] = {}
        self._newest: dict[int, float | None] = {}
        by_folder = defaultdict(list)
        for store in sorted(stores):
            by_folder[store.notes_folder].append(store.id)
        self._sharing_a_folder = [ids for ids in by_folder.values() if len(ids) > 1]

    def advance(self, tallies: Sequence[Tally]) -> int:
        """Takes in the next period's tallies, and returns the number of changes in them."""
        for _, store_id, notes, size, newest_note_at, _ in tallies:
            self._notes[store_id] = notes
            self._bytes[store_id] = size
            self._newest[store_id] = newest_note_at
        repeats = self.repeats(left_out=set())
        return sum(tally.changes for tally in tallies if tally.store_id not in repeats)

    def sizes_without(self, left_out: set[int]) -> tuple[int, int]:
        """The notes and the bytes of all stores but some."""
        notes = sum(self._notes.values()) - sum(self._notes.get(one, 0) for one in left_out)
        size = sum(self._bytes.values()) - sum(self._bytes.get(one, 0) for one in left_out)
        return notes, size

    def times_written_without(self, left_out: set[int]) -> list[float]:
        """The time of the newest note in all stores but some, oldest first."""
        newest = self._newest | dict.fromkeys(left_out) if left_out else self._newest
        return sorted([at for at in newest.values() if at is not None])

    def repeats(self, left_out: set[int]) -> set[int]:
        """The ids of the stores that only show an older store's folder through a link.

        Links have no history, so stores that share a folder now did so whenever they tallied alike.
        """
        repeats = set()
        for ids in self._sharing_a_folder:
            seen = set()
            for store_id in ids:
                if store_id not in self._notes or store_id in left_out:
                    continue
                content = (self._notes[store_id], self._bytes[store_id], self._newest[store_id])
                if content in seen:
                    repeats.add(store_id)
                seen.add(content)
        return repeats


def _numbers(
    statuses: Counter[str],
    found: Counter[str],
    latest: _LatestTallies,
    left_out: set[int],
    moment: float,
) -> Numbers:
    written = latest.times_written_without(left_out)
    under_7d, under_30d, under_90d = (
        len(written) - bisect.bisect(written, moment - days * DAY) for days in (7, 30, 90)
    )
    notes, size = latest.sizes_without(left_out | latest.repeats(left_out))
    return Numbers(
        existing=statuses[Status.EXISTING],
        orphaned=statuses[Status.ORPHANED],
        unresolved=statuses[Status.UNRESOLVED],
        under_7d=under_7d,
        under_30d=under_30d - under_7d,
        under_90d=under_90d - under_30d,
        older=len(written) - under_90d,
        notes=notes,
        bytes=size,
        changes=max(0, found["changes"]),
        newly_orphaned=found["orphaned"],
        moved=found["moved"],
        recovered=found["recovered"],
        removed=found["removed"],
    )
