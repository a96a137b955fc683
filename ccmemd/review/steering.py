"""Notes that sessions still load, and that nobody has changed or looked at for months."""

import functools
import time
from collections.abc import Iterator

from ..claude.files import MEMORY_INDEX
from ..index.read import Reader, Store, reviews
from ..notes.net_changes import NetChange, NetChanges, NetEvent
from ..projects.usage import IN_USE_WITHIN, last_used
from ..text.times import DAY, ago, duration_words
from .items import ReviewItem

_UNCHANGED_FOR = 60 * DAY
_ASK_AGAIN_AFTER = 180 * DAY


def long_steering(reader: Reader, stores: list[Store]) -> Iterator[ReviewItem]:
    now, net = time.time(), NetChanges(reader)
    old = [one for one in reviews.old_notes(reader, now - _UNCHANGED_FOR) if one[1] != MEMORY_INDEX]
    holders = {store_id for store_id, _, _ in old}
    live = {
        store.id: store
        for store in stores
        if store.id in holders
        and store.exists
        and store.kind.traits.has_memory_index
        and net.standing_for(store).id == store.id
    }
    used = last_used(reader, list(live.values()), since=now - IN_USE_WITHIN) if live else {}

    @functools.cache
    def reviewed_in(store_id: int) -> dict[str, tuple[int, float]]:
        return reviews.last_reviews(reader, net.lineage.sources(live[store_id]))

    for store_id, file, mtime_ns in old:
        if (
            store_id not in used
            or now - reviewed_in(store_id).get(file, (0, 0))[1] < _ASK_AGAIN_AFTER
        ):
            continue
        if last := reader.last_event(store_id, file):
            content, at = reader.content(last.digest), mtime_ns / 1e9
            change = NetChange(file, NetEvent.UNCHANGED, content, content, at, last.id)
            why = f"unchanged for {duration_words(now - at)}, last loaded {ago(used[store_id])}"
            yield ReviewItem(live[store_id], change, why=why)
