"""The facts behind `status`: the stores now or at an earlier time, and what needs attention."""

import math
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from ..index.read import Reader, Store, checkups, reviews
from ..index.read.journal import Operation
from ..index.read.past import stores_at
from ..notes.losses import Loss, recent_losses
from ..plans import journal
from ..projects.lineage import Lineage
from ..refresh.troubles import troubles
from ..text.remedy import Advice
from ..text.times import DAY
from .counts import COUNTED, head, settled_among

_LOSS_IS_NEWS_FOR = 7 * DAY


class StoreFilter(NamedTuple):
    statuses: Collection[str] = ()
    orphaned_for: float | None = None
    stale_for: float | None = None

    def passes(self, store: Store, now: float) -> bool:
        if self.orphaned_for is not None and not store.is_orphaned_for(self.orphaned_for, now):
            return False
        written = math.inf if store.modified_at is None else store.modified_at
        if self.stale_for is not None and written > now - self.stale_for:
            return False
        return store.status in (self.statuses or COUNTED)


class Health(NamedTuple):
    """What is known only of the present."""

    warnings: list[Advice]
    findings: dict[str, int]
    losses: list[Loss]  # newest first
    unsettled: Operation | None
    unreviewed: int


class Overview(NamedTuple):
    now: float
    scanned_at: float | None
    present: list[Store]
    chosen: list[Store]
    health: Health | None
    settled: set[int]  # relinked stores, which need no attention
    projects: Callable[[], dict[int, str]]  # only the JSON needs them

    def as_json(self) -> dict[str, object]:
        answer = head(self.scanned_at, self.present, self.settled) | {"warnings": []}
        if health := self.health:
            answer |= {"warnings": list(map(str, health.warnings)), "findings": health.findings}
            answer["unreviewed"] = health.unreviewed
        projects = self.projects()
        stores = [s.as_json() | {"project": projects[s.id]} for s in self.chosen]
        return answer | {"stores": stores}


def overview_of(reader: Reader, wanted: StoreFilter, at: float | None) -> Overview:
    now, scanned_at, health = time.time(), reader.scanned_at(), None
    if at is None:
        stores, health = reader.every_store(), health_of(reader)
    else:
        now = min(at, max(now, scanned_at or 0))  # nothing is known of the future
        stores, scanned_at = stores_at(reader, now)
    chosen = [store for store in stores if wanted.passes(store, now)]
    present, lineage = [store for store in stores if not store.is_removed], Lineage(reader)
    later = {one.store_id for one in lineage.relinks if one.at > now}
    settled = settled_among(lineage, present) - later
    return Overview(now, scanned_at, present, chosen, health, settled, lambda: lineage.keys(stores))


def health_of(reader: Reader) -> Health:
    losses = sorted(recent_losses(reader, _LOSS_IS_NEWS_FOR), key=lambda loss: -loss.at)
    return Health(
        troubles(reader),
        checkups.totals(reader),
        losses,
        journal.interrupted(reader),
        reviews.waiting(reader),
    )
