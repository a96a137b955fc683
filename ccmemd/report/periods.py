"""Days, weeks and months in the user's time zone, and the numbers at the end of each."""

import bisect
import itertools
import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from ..index.read import Reader, Span, Store
from ..index.read.past import Tally, tallies_from
from ..text.times import DAY, iso
from .happenings import Happening

AGE_LIMITS = (7 * DAY, 30 * DAY, 90 * DAY)
STATUS_NAMES = {"existing": "Existing", "orphaned": "Orphaned", "unresolved": "Unresolved"}
AGE_NAMES = {
    "under_7d": "Under 7 days",
    "under_30d": "7 to 30 days",
    "under_90d": "30 to 90 days",
    "older": "Older",
}


class Unit(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


class Numbers(NamedTuple):
    # As they stood when the period ended.
    existing: int
    orphaned: int
    unresolved: int
    under_7d: int
    under_30d: int
    under_90d: int
    older: int
    notes: int
    bytes: int
    # Found during the period.
    changes: int
    newly_orphaned: int
    moved: int
    recovered: int
    removed: int


class Period(NamedTuple):
    label: str
    start: float
    end: float
    numbers: Numbers | None = None  # None in a gap

    def as_json(self) -> dict[str, object]:
        numbers = self.numbers._asdict() if self.numbers else dict.fromkeys(Numbers._fields)
        times = {"start": iso(self.start), "end": iso(self.end)}
        return {"label": self.label, **times, "gap": self.numbers is None, **numbers}


def calendar(since: float, now: float, unit: Unit) -> list[Period]:
    """Whole periods, from the one that holds `since` to the one that holds `now`."""
    day = date.fromtimestamp(since)
    day -= timedelta({Unit.DAY: 0, Unit.WEEK: day.weekday(), Unit.MONTH: day.day - 1}[unit])
    periods, start = [], _midnight(day)
    while start <= now:
        label = day.isoformat()[: 7 if unit is Unit.MONTH else None]
        day += timedelta({Unit.DAY: 1, Unit.WEEK: 7, Unit.MONTH: 31}[unit])
        day = day.replace(day=1) if unit is Unit.MONTH else day
        periods.append(Period(label, start, start := _midnight(day)))
    return periods


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


def fill(
    periods: Sequence[Period],
    reader: Reader,
    store_id: int | None,
    stores: Sequence[Store],
    spans: Sequence[Span],
    happenings: Sequence[Happening],
    now: float,
) -> list[Period]:
    """What is found in a gap, by a daemon between two scans, counts in the next scanned period."""
    ends = [period.end for period in periods]
    scanned = {bisect.bisect(ends, at) for at in reader.scan_times(periods[0].start)}
    moves: list[Counter[str]] = [Counter() for _ in range(len(ends) + 1)]
    for span in spans:
        moves[bisect.bisect(ends, span.since)][span.status] += 1
        if span.until is not None:
            moves[bisect.bisect(ends, span.until)][span.status] -= 1
    for happening in happenings:
        moves[bisect.bisect(ends, happening.at)][happening.kind] += 1

    filled, sizes = [], _Sizes(stores)
    running: Counter[str] = Counter()
    for position, tallies in enumerate(_tallies_by_period(reader, store_id, periods)):
        period = periods[position]
        running.update(moves[position])
        running["changes"] += sizes.advance(tallies)
        if position in scanned:
            numbers = Numbers._make(
                (
                    *(running[status.upper()] for status in STATUS_NAMES),
                    *sizes.by_age(min(period.end, now)),
                    *sizes.totals(),
                    *(running.pop(kind, 0) for kind in _FOUND),
                )
            )
            period = period._replace(numbers=numbers)
        filled.append(period)
    return filled


_FOUND = ("changes", "orphaned", "moved", "recovered", "removed")


def _tallies_by_period(
    reader: Reader, store_id: int | None, periods: Sequence[Period]
) -> Iterator[list[Tally]]:
    """The first period also gets each store's last tally from before it."""
    tallies, at = tallies_from(reader, store_id, periods[0].start), operator.itemgetter(0)
    cuts = [bisect.bisect_left(tallies, period.end, key=at) for period in periods]
    return (tallies[first:last] for first, last in itertools.pairwise([0, *cuts]))


class _Sizes:
    """Each store's latest tally, moved forward a period at a time."""

    def __init__(self, stores: Sequence[Store]) -> None:
        self._notes: dict[int, int] = {}
        self._bytes: dict[int, int] = {}
        self._newest: dict[int, float | None] = {}
        by_folder: dict[str, list[int]] = {}
        for store in sorted(stores):
            by_folder.setdefault(store.notes_folder, []).append(store.id)
        self._sharers = [ids for ids in by_folder.values() if len(ids) > 1]
        self._repeats: set[int] = set()

    def advance(self, tallies: list[Tally]) -> int:
        """Returns the number of changes."""
        if not tallies:
            return 0
        _, stores, *columns, changes = zip(*tallies, strict=True)
        known: tuple[dict[int, Any], ...] = (self._notes, self._bytes, self._newest)
        for latest, column in zip(known, columns, strict=True):
            latest.update(zip(stores, column, strict=True))
        self._repeats = set(self._find_repeats())
        if not self._repeats:
            return sum(changes)
        return sum(
            n for store, n in zip(stores, changes, strict=True) if store not in self._repeats
        )

    def totals(self) -> list[int]:
        """Notes and bytes."""
        columns = (self._notes, self._bytes)
        return [sum(one.values()) - sum(one[store] for store in self._repeats) for one in columns]

    def _find_repeats(self) -> Iterator[int]:
        """Stores that only show an older store's folder through a link.

        Links have no history, so stores that share a folder now did so whenever they tallied alike.
        """
        for ids in self._sharers:
            seen = set()
            for store in filter(self._notes.__contains__, ids):
                if (tally := (self._notes[store], self._bytes[store], self._newest[store])) in seen:
                    yield store
                seen.add(tally)

    def by_age(self, moment: float) -> list[int]:
        newest = sorted([at for at in self._newest.values() if at is not None])
        at_least = [bisect.bisect(newest, moment - limit) for limit in AGE_LIMITS]
        return [a - b for a, b in itertools.pairwise([len(newest), *at_least, 0])]


def condense(periods: Sequence[Period], most: int) -> list[Period]:
    """For a drawing with room for `most`: runs of equal length, each as its last scanned period.

    What was found is summed over the run, and a run is a gap only if all of it is.
    """
    length = run_length(periods, most)
    runs = []
    for first in range(0, len(periods), length):
        run = periods[first : first + length]
        known = [period.numbers for period in run if period.numbers]
        found = [sum(column) for column in zip(*known, strict=True)][-len(_FOUND) :]
        numbers = Numbers._make((*known[-1][: -len(_FOUND)], *found)) if known else None
        runs.append(Period(run[0].label, run[0].start, run[-1].end, numbers))
    return runs


def run_length(periods: Sequence[Period], most: int) -> int:
    return max(1, -(-len(periods) // most))


def gaps(periods: Sequence[Period]) -> list[list[Period]]:
    runs = itertools.groupby(periods, key=lambda period: period.numbers is None)
    return [list(run) for is_gap, run in runs if is_gap]
