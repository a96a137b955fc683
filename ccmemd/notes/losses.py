"""Stores that have lately lost many notes at once. Notices and `status` both tell of them."""

import functools
import time
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Reader, Store, deletions
from .moved_notes import MovedNotes
from .versions import BURST_GAP

_ALWAYS_MANY, _FEWEST = 10, 3


class Loss(NamedTuple):
    store: Store
    first_event: int
    at: float
    notes: int  # how many are still gone


def recent_losses(reader: Reader, seconds: float) -> list[Loss]:
    """Each store's latest burst of deletions, if many of those notes are still gone."""
    bursts: dict[int, tuple[int, float, set[str]]] = {}
    recent = deletions.accidental(reader, time.time() - seconds)
    if not recent:
        return []
    moved, store_of = MovedNotes(reader), functools.cache(reader.store)
    for store_id, event, at, file, is_gone in recent:
        if (store := store_of(store_id)) and moved.explain(store, file, event, at):
            continue
        first, last, gone = bursts.get(store_id, (event, at, set()))
        if at - last > BURST_GAP:
            first, gone = event, set()
        if is_gone:
            gone.add(file)
        bursts[store_id] = first, at, gone
    found = []
    for store_id, (first, last, gone) in bursts.items():
        store = store_of(store_id) if gone else None
        if store and is_many(len(gone), store.note_count) and _is_wanted(reader, store):
            found.append(Loss(store, first, last, len(gone)))
    return found


def is_many(gone: int, left: int) -> bool:
    return left == 0 or gone >= _ALWAYS_MANY or gone >= max(_FEWEST, left)


def _is_wanted(reader: Reader, store: Store) -> bool:
    """Not if the workspace has gone too. Session notes expire with their transcripts."""
    if store.pinned or store.kind.traits.expires or store.is_orphaned:
        return False
    if not store.is_removed:
        return True
    if [span.status for span in reader.spans(store.id)][-2:] == [Status.ORPHANED, Status.REMOVED]:
        return False
    from ..disk.sighting import Presence, sight
    from ..disk.view import Disk

    return not store.path or sight(Disk(), store.path).presence is not Presence.MISSING
