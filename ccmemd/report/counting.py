"""The numbers at the end of each period, from spans and tallies."""

import bisect
import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..index.read import Span, Store
from ..index.read.past import Tally
from ..text.times import DAY
from .happenings import Happening
from .periods import FOUND, STATUS_NAMES, Numbers, Period
from .relinked import Handovers

AGE_LIMITS = (7 * DAY, 30 * DAY, 90 * DAY)


class Records(NamedTuple):
    """What the index holds about the stores of a report."""

    stores: Sequence[Store]
    scans: Sequence[float]
    spans: Sequence[Span]
    tallies: list[Tally]  # oldest first, from each store's last one before the first period
    happenings: Sequence[Happening]
    copies: Iterable[float] = ()  # when a relink's copies were found, which are no changes


def fill(
    periods: Sequence[Period], records: Records, handovers: Handovers, now: float
) -> list[Period]:
    every = once = list(_numbers(periods, records._replace(copies=()), None, now))
    if handovers:
        own = records._replace(
            spans=handovers.outside(records.spans),
            tallies=handovers.without_changes(records.tallies),
            happenings=[h for h in records.happenings if not handovers.covers(h.store.id, h.at)],
        )
        once = list(_numbers(periods, own, handovers, now))
    return [
        period._replace(numbers=numbers, with_relinked=with_relinked)
        for period, numbers, with_relinked in zip(periods, once, every, strict=True)
    ]


def _numbers(
    periods: Sequence[Period], records: Records, handovers: Handovers | None, now: float
) -> Iterator[Numbers | None]:
    """What is found in a gap, by a daemon between two scans, counts in the next scanned period."""
    ends = [period.end for period in periods]
    scanned = {bisect.bisect(ends, at) for at in records.scans if at >= periods[0].start}
    steps: list[Counter[str]] = [Counter() for _ in range(len(ends) + 1)]
    for span in records.spans:
        steps[bisect.bisect(ends, span.since)][span.status] += 1
        if span.until is not None:
            steps[bisect.bisect(ends, span.until)][span.status] -= 1
    for happening in records.happenings:
        steps[bisect.bisect(ends, happening.at)][happening.kind] += 1
    for at in records.copies:
        steps[bisect.bisect(ends, at)]["changes"] -= at >= periods[0].start

    sizes = _Sizes(records.stores)
    running: Counter[str] = Counter()
    cuts = [bisect.bisect_left(records.tallies, end, key=operator.itemgetter(0)) for end in ends]
    for position, (first, last) in enumerate(itertools.pairwise([0, *cuts])):
        running.update(steps[position])
        running["changes"] += sizes.advance(records.tallies[first:last])
        if position not in scanned:
            yield None
            continue
        left_out = handovers.stores_at(ends[position]) if handovers else set()
        yield Numbers._make(
            (
                *(running[status.upper()] for status in STATUS_NAMES),
                *sizes.by_age(min(ends[position], now), left_out),
                *sizes.totals(left_out),
                *(max(0, running.pop(kind, 0)) for kind in FOUND),
            )
        )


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

    def advance(self, tallies: list[Tally]) -> int:
        """Returns the number of changes."""
        if not tallies:
            return 0
        _, stores, *columns, changes = zip(*tallies, strict=True)
        known: tuple[dict[int, Any], ...] = (self._notes, self._bytes, self._newest)
        for latest, column in zip(known, columns, strict=True):
            latest.update(zip(stores, column, strict=True))
        if not (repeats := set(self._find_repeats(set()))):
            return sum(changes)
        return sum(n for store, n in zip(stores, changes, strict=True) if store not in repeats)

    def totals(self, left_out: set[int]) -> list[int]:
        """Notes and bytes."""
        columns, skipped = (self._notes, self._bytes), left_out | set(self._find_repeats(left_out))
        return [sum(one.values()) - sum(one.get(store, 0) for store in skipped) for one in columns]

    def _find_repeats(self, left_out: set[int]) -> Iterator[int]:
        """Stores that only show an older store's folder through a link.

        Links have no history, so stores that share a folder now did so whenever they tallied alike.
        """
        for ids in self._sharers:
            seen = set()
            for store in (one for one in ids if one in self._notes and one not in left_out):
                if (tally := (self._notes[store], self._bytes[store], self._newest[store])) in seen:
                    yield store
                seen.add(tally)

    def by_age(self, moment: float, left_out: set[int]) -> list[int]:
        known = self._newest | dict.fromkeys(left_out)
        newest = sorted([at for at in known.values() if at is not None])
        at_least = [bisect.bisect(newest, moment - limit) for limit in AGE_LIMITS]
        return [a - b for a, b in itertools.pairwise([len(newest), *at_least, 0])]
