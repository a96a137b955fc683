"""The changes to show, each with its diff and what is worrying about it."""

from collections.abc import Iterator

from .. import secrets
from ..claude import stamps
from ..claude.files import MEMORY_INDEX, as_text, decode
from ..index.read import Reader, Store, reviews
from ..notes.clobbers import is_clobber
from ..notes.net_changes import NetChange, NetChanges, NetEvent
from ..plans.differences import hunks
from .items import Flag, ReviewItem

_LEAST_LOSS = 100  # bytes; a short note halves with any rewording


def changes_in(
    reader: Reader, stores: list[Store], since: float | None, *, masked: bool
) -> Iterator[ReviewItem]:
    net = NetChanges(reader, since)
    changed = reviews.stores_that_may_wait(reader) if since is None else None
    changed = reviews.stores_changed(reader, since or 0) if changed is None else changed
    shown_under = (net.standing_for(store) for store in stores if store.id in changed)
    for store in {store.id: store for store in shown_under}.values():
        for change in net.of(store):
            yield _described(reader, store, change, masked)


def _described(reader: Reader, store: Store, change: NetChange, masked: bool) -> ReviewItem:
    before, after = change.before, change.after
    new = secrets.values_in(decode(after)) if after else set()
    old = secrets.values_in(decode(before)) if before and (new or masked) else set()
    flags = [Flag.SECRET] * bool(new - old)
    if before is None or after is None:
        return ReviewItem(store, change, None, flags)
    if change.file == MEMORY_INDEX and _is_clobbered(reader, store, before, after):
        flags.append(Flag.CLOBBERED)
    if change.event is not NetEvent.DELETED and _has_shrunk(before, after):
        flags.append(Flag.SHRUNK)
    lines = hunks(stamps.restamped(before, after), after, masked=masked and bool(old or new))
    return ReviewItem(store, change, lines, flags)


def _has_shrunk(before: bytes, after: bytes) -> bool:
    """To half of its body or less."""
    if len(after) >= len(before):
        return False
    old, new = (len(stamps.unstamped(as_text(side))[1]) for side in (before, after))
    return new <= old / 2 and (old - new >= _LEAST_LOSS or new == 0 < old)


def _is_clobbered(reader: Reader, store: Store, before: bytes, after: bytes) -> bool:
    if set(before.splitlines()) <= set(after.splitlines()):
        return False
    digests = {file.file: file.digest for file in reader.files(store.id) if file.is_note}
    return is_clobber(before, after, digests, lambda file: reader.content(digests.get(file)))
