"""Days, weeks and months in the user's time zone, and the numbers at the end of each."""

import bisect
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from ..text.times import iso

STATUS_NAMES = {"existing": "Existing", "orphaned": "Orphaned", "unresolved": "Unresolved"}
AGE_NAMES = {
    "under_7d": "Under 7 days",
    "under_30d": "7 to 30 days",
    "under_90d": "30 to 90 days",
    "older": "Older",
}


_FOUND_DURING_A_PERIOD = ("changes", "newly_orphaned", "moved", "recovered", "removed")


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
    unscanned_days: int = 0

    @property
    def dates(self) -> str:
        """The period in words: `6 Jan 2025`, `6 to 12 Jan 2025` or `January 2025`."""
        first = date.fromtimestamp(self.start)
        last = date.fromtimestamp(self.end - 1)
        ending = f"{last.day} {last:%b %Y}"
        if first == last:
            return ending
        if first.year != last.year:
            return f"{first.day} {first:%b %Y} to {ending}"
        if first.month != last.month:
            return f"{first.day} {first:%b} to {ending}"
        if first.day == 1 and (last + timedelta(days=1)).day == 1:
            return f"{first:%B %Y}"
        return f"{first.day} to {ending}"

    def as_json(self) -> dict[str, object]:
        numbers = self.numbers._asdict() if self.numbers else dict.fromkeys(Numbers._fields)
        return {
            "label": self.label,
            "start": iso(self.start),
            "end": iso(self.end),
            "gap": self.numbers is None,
            **numbers,
            "unscanned_days": self.unscanned_days,
        }


def calendar(since: float, now: float, unit: Unit) -> list[Period]:
    """The whole periods from the one that holds `since` to the one that holds `now`."""
    periods = []
    first_day = _first_day_of_period(date.fromtimestamp(since), unit)
    while _midnight(first_day) <= now:
        days_ahead = {Unit.DAY: 1, Unit.WEEK: 7, Unit.MONTH: 31}[unit]
        following = _first_day_of_period(first_day + timedelta(days=days_ahead), unit)
        label = f"{first_day:%Y-%m}" if unit is Unit.MONTH else first_day.isoformat()
        periods.append(Period(label, _midnight(first_day), _midnight(following)))
        first_day = following
    return periods


def _first_day_of_period(day: date, unit: Unit) -> date:
    if unit is Unit.WEEK:
        return day - timedelta(days=day.weekday())
    if unit is Unit.MONTH:
        return day.replace(day=1)
    return day


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


def condense(periods: Sequence[Period], most: int) -> list[Period]:
    """At most `most` periods, for a drawing. Each stands for a run of the given ones."""
    length = run_length(periods, most)
    return [_as_one(periods[first : first + length]) for first in range(0, len(periods), length)]


def run_length(periods: Sequence[Period], most: int) -> int:
    """How many periods `condense` joins into one."""
    return max(1, math.ceil(len(periods) / most))


def _as_one(run: Sequence[Period]) -> Period:
    """One period that ends as the run's last scanned one does, and sums what was found in all."""
    known = [period.numbers for period in run if period.numbers]
    numbers = None
    if known:
        sums = {
            field: sum(getattr(numbers, field) for numbers in known)
            for field in _FOUND_DURING_A_PERIOD
        }
        numbers = known[-1]._replace(**sums)
    unscanned_days = sum(period.unscanned_days for period in run)
    return Period(run[0].label, run[0].start, run[-1].end, numbers, unscanned_days)


class Gap(NamedTuple):
    """Days in a row without a scan."""

    start: float
    end: float
    days: int


def with_gaps(
    periods: Sequence[Period], scans: Sequence[float], now: float
) -> tuple[list[Period], list[Gap]]:
    """The periods with their days without a scan counted, and the runs of such days.

    Gaps are found by day, whatever the period, since one scan would hide a month's.
    """
    days = calendar(max(periods[0].start, min(scans)), now, Unit.DAY)
    day_starts = [day.start for day in days]
    scanned = {bisect.bisect(day_starts, at) - 1 for at in scans}
    period_ends = [period.end for period in periods]
    gaps = []
    unscanned: Counter[int] = Counter()
    for was_scanned, positions in itertools.groupby(range(len(days)), key=scanned.__contains__):
        if not was_scanned:
            run = [days[position] for position in positions]
            gaps.append(Gap(run[0].start, run[-1].end, len(run)))
            unscanned.update(bisect.bisect(period_ends, day.start) for day in run)
    counted = [
        period._replace(unscanned_days=unscanned[position])
        for position, period in enumerate(periods)
    ]
    return counted, gaps
