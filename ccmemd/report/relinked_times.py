"""When a relinked store did not count, so that a report counts a moved project once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Span, Store
from ..index.read.past import Tally
from ..projects.lineage import Lineage


class _Interval(NamedTuple):
    start: float
    end: float


class RelinkedTimes:
    """For each relinked store, the times during which another store held its notes."""

    def __init__(
        self, lineage: Lineage, spans: Mapping[int, Sequence[Span]], relinked: Iterable[Store]
    ) -> None:
        """`relinked` has the stores that are so still. Others were until a move back."""
        self._times = _times_until_moved_back(lineage, spans)
        for store in relinked:
            times = self._times.setdefault(store.id, [])
            last_return = max((time.end for time in times), default=-math.inf)
            later = (relink.at for relink in lineage.out_of(store.id) if relink.at >= last_return)
            times.append(_Interval(next(later, store.since), math.inf))

    def covers(self, store_id: int, moment: float) -> bool:
        """Whether another store held this one's notes at that moment."""
        return any(start < moment < end for start, end in self._times.get(store_id, ()))

    def stores_at(self, moment: float) -> set[int]:
        """The ids of the stores that did not count at that moment."""
        return {store_id for store_id in self._times if self.covers(store_id, moment)}

    def without_changes(self, tallies: Iterable[Tally]) -> list[Tally]:
        """The same tallies, with no changes counted in a store while it was relinked."""
        if not self._times:
            return list(tallies)
        result = []
        for tally in tallies:
            if tally.store_id in self._times and self.covers(tally.store_id, tally.at):
                tally = tally._replace(changes=0)
            result.append(tally)
        return result

    def parts_outside(self, spans: Iterable[Span]) -> list[Span]:
        """The parts of the spans in which their store still stood for its project."""
        parts = []
        for span in spans:
            since = span.since
            until = math.inf if span.until is None else span.until
            times = self._times.get(span.store_id, [])
            for start, end in times:
                if since < min(start, until):
                    parts.append(span._replace(since=since, until=min(start, until)))
                since = max(since, end)
            if not times:
                parts.append(span)
            elif since < until:
                parts.append(span._replace(since=since))
        return parts


def _times_until_moved_back(
    lineage: Lineage, spans: Mapping[int, Sequence[Span]]
) -> dict[int, list[_Interval]]:
    """By store id, the times from a relink away from a store until its project returned."""
    times = defaultdict(list)
    for relink in lineage.relinks:
        got_notes_back = any(later.at > relink.at for later in lineage.into(relink.store_id))
        if not got_notes_back:
            continue
        for span in spans.get(relink.store_id, ()):
            if span.status == Status.EXISTING and span.since > relink.at:
                times[relink.store_id].append(_Interval(relink.at, span.since))
                break
    return dict(times)
