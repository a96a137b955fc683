"""Days, weeks and months in the user's time zone, and the numbers at the end of each."""

import bisect
import itertools
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from ..text.times import iso

FOUND = ("changes", "orphaned", "moved", "recovered", "removed")
RELINKED_FIELDS = ("relinked", "relinked_notes", "relinked_bytes")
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
    numbers: Numbers | None = None  # None in a gap. A moved project counts once
    with_relinked: Numbers | None = None  # the same of every store, which is what scripts get
    unscanned_days: int = 0

    @property
    def dates(self) -> str:
        """`6 Jan 2025`, `6 to 12 Jan 2025` or `January 2025`."""
        first, last = date.fromtimestamp(self.start), date.fromtimestamp(self.end - 1)
        if first == last:
            return f"{first.day} {first:%b %Y}"
        if (first.day, (last + timedelta(1)).day, first.month) == (1, 1, last.month):
            return f"{first:%B %Y}"
        beginning = f"{first.day}" + f" {first:%b}" * (first.replace(day=1) != last.replace(day=1))
        beginning += f" {first.year}" * (first.year != last.year)
        return f"{beginning} to {last.day} {last:%b %Y}"

    def as_json(self) -> dict[str, object]:
        numbers: dict[str, int | None] = dict.fromkeys((*Numbers._fields, *RELINKED_FIELDS))
        if (once := self.numbers) and (every := self.with_relinked):
            extra = (
                sum(every[:3]) - sum(once[:3]),
                every.notes - once.notes,
                every.bytes - once.bytes,
            )
            numbers = dict(zip(numbers, (*every, *extra), strict=True))
        times = {"start": iso(self.start), "end": iso(self.end)}
        head = {"label": self.label, **times, "gap": self.numbers is None}
        return {**head, **numbers, "unscanned_days": self.unscanned_days}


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


def condense(periods: Sequence[Period], most: int) -> list[Period]:
    """For a drawing with room for `most`: runs of equal length, each as its last scanned period.

    What was found is summed over the run, and a run is a gap only if all of it is.
    """
    length = run_length(periods, most)
    runs = []
    for first in range(0, len(periods), length):
        run = periods[first : first + length]
        known = [period.numbers for period in run if period.numbers]
        found = [sum(column) for column in zip(*known, strict=True)][-len(FOUND) :]
        numbers = Numbers._make((*known[-1][: -len(FOUND)], *found)) if known else None
        unscanned = sum(period.unscanned_days for period in run)
        runs.append(Period(run[0].label, run[0].start, run[-1].end, numbers, None, unscanned))
    return runs


def run_length(periods: Sequence[Period], most: int) -> int:
    return max(1, -(-len(periods) // most))


class Gap(NamedTuple):
    """Days in a row without a scan."""

    start: float
    end: float
    days: int


def with_gaps(
    periods: Sequence[Period], scans: Sequence[float], now: float
) -> tuple[list[Period], list[Gap]]:
    """Gaps are found by day, whatever the period, since one scan hides a month's."""
    days = calendar(max(periods[0].start, min(scans)), now, Unit.DAY)
    starts, ends = [day.start for day in days], [period.end for period in periods]
    scanned = {bisect.bisect(starts, at) - 1 for at in scans}
    gaps = []
    unscanned: Counter[int] = Counter()
    for was_scanned, group in itertools.groupby(range(len(days)), key=scanned.__contains__):
        if not was_scanned:
            run = [days[position] for position in group]
            gaps.append(Gap(run[0].start, run[-1].end, len(run)))
            unscanned.update(bisect.bisect(ends, day.start) for day in run)
    return [one._replace(unscanned_days=unscanned[n]) for n, one in enumerate(periods)], gaps
