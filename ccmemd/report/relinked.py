"""When a relinked store stopped counting, so that a moved project is counted once."""

import math
from collections.abc import Iterable, Mapping, Sequence

from ..classify.verdict import Status
from ..index.read import Span, Store
from ..index.read.past import Tally
from ..projects.lineage import Lineage


class Handovers:
    """The times during which another store held each relinked store's notes."""

    def __init__(
        self, lineage: Lineage, spans: Mapping[int, Sequence[Span]], settled: Iterable[Store]
    ) -> None:
        """`settled` stores are handed over still. Others were until their project moved back."""
        self._times: dict[int, list[tuple[float, float]]] = {}
        relinks: dict[int, list[float]] = {}
        inherited_at = {one.heir_id: one.at for one in lineage.relinks}
        for one in lineage.relinks:
            relinks.setdefault(one.store_id, []).append(one.at)
            own = spans.get(one.store_id, ())
            returns = (s.since for s in own if s.status == Status.EXISTING and s.since > one.at)
            if (back := next(returns, None)) and inherited_at.get(one.store_id, 0) > one.at:
                self._times.setdefault(one.store_id, []).append((one.at, back))
        for store in settled:
            times = self._times.setdefault(store.id, [])
            last_back = max((back for _, back in times), default=-math.inf)
            later = (at for at in relinks.get(store.id, ()) if at >= last_back)
            times.append((next(later, store.since), math.inf))

    def __bool__(self) -> bool:
        return bool(self._times)

    def covers(self, store_id: int, moment: float) -> bool:
        return any(start < moment < end for start, end in self._times.get(store_id, ()))

    def stores_at(self, moment: float) -> set[int]:
        return {store_id for store_id in self._times if self.covers(store_id, moment)}

    def without_changes(self, tallies: Iterable[Tally]) -> list[Tally]:
        """What happens in a store that was handed over is no change to its project's notes."""
        return [
            (*one[:5], 0) if one[1] in self._times and self.covers(one[1], one[0]) else one
            for one in tallies
        ]

    def outside(self, spans: Iterable[Span]) -> list[Span]:
        """The parts of the spans in which their store still stood for its project."""
        kept = []
        for span in spans:
            if span.store_id not in self._times:
                kept.append(span)
                continue
            since, until = span.since, math.inf if span.until is None else span.until
            for start, end in self._times[span.store_id]:
                if since < min(start, until):
                    kept.append(span._replace(since=since, until=min(start, until)))
                since = max(since, end)
            if since < until:
                kept.append(span._replace(since=since))
        return kept
