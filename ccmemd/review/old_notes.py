"""Notes that sessions still load, and that nobody has changed or looked at for months."""

import time
from collections import defaultdict
from collections.abc import Iterator

from ..claude.files import MEMORY_INDEX
from ..index.read import Reader, Store, reviews
from ..notes.net_changes import NetChange, NetChanges, NetEvent
from ..projects.usage import IN_USE_WITHIN, last_used
from ..text.times import DAY, ago, duration_words
from .items import ReviewItem

_UNCHANGED_FOR = 60 * DAY
_ASK_AGAIN_AFTER = 180 * DAY


def old_notes_still_loaded(reader: Reader, stores: list[Store]) -> Iterator[ReviewItem]:
    now = time.time()
    net = NetChanges(reader)
    written_at: dict[int, dict[str, float]] = defaultdict(dict)  # by store and note
    for store_id, file, mtime_ns in reviews.old_notes(reader, now - _UNCHANGED_FOR):
        if file != MEMORY_INDEX:
            written_at[store_id][file] = mtime_ns / 1e9
    holders = [store for store in stores if store.id in written_at and _is_loaded(net, store)]
    used_at = last_used(reader, holders, since=now - IN_USE_WITHIN) if holders else {}
    for store in holders:
        if store.id not in used_at:
            continue
        reviewed = reviews.last_reviews(reader, net.lineage.sources(store))
        for file, at in written_at[store.id].items():
            _, reviewed_at = reviewed.get(file, (0, 0))
            last = reader.last_event(store.id, file)
            if last is None or now - reviewed_at < _ASK_AGAIN_AFTER:
                continue
            content = reader.content(last.digest)
            change = NetChange(file, NetEvent.UNCHANGED, content, content, at, last.id)
            why = f"unchanged for {duration_words(now - at)}, last loaded {ago(used_at[store.id])}"
            yield ReviewItem(store, change, why=why)


def _is_loaded(net: NetChanges, store: Store) -> bool:
    """Whether sessions can load the store, and its notes are shown under its own name."""
    can_be_loaded = store.exists and store.kind.traits.has_memory_index
    return can_be_loaded and net.standing_for(store).id == store.id
