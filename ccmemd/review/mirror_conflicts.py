"""Texts that lost a conflict between two machines, until someone has looked at them."""

from collections.abc import Iterable, Iterator

from ..errors import Failure
from ..index.read import Store
from ..notes.mirror_outcome import read_outcome
from ..notes.net_changes import NetChange, NetEvent
from ..plans.unified_diff import hunks
from ..text.remedy import Remedy
from .items import ReviewItem


def unseen_conflicts(stores: list[Store], *, masked: bool) -> Iterator[ReviewItem]:
    """An item for each conflict, whose diff leads from the other text to the note as it is."""
    outcome = read_outcome()
    if outcome is None or not outcome.conflicts:
        return
    from ..mirror.conflicts import open_conflicts

    try:
        conflicts = open_conflicts()
    except Failure:  # `status` tells of a mirror that fails, and the review goes on
        return
    by_folder = {store.folder: store for store in stores}
    for listed, _, kept, other in conflicts:
        store = by_folder.get(listed.folder or "")
        if store:
            file = listed.file or ""
            change = NetChange(file, NetEvent.UNCHANGED, other, kept, listed.since, 0)
            diff = None if other is None else hunks(other, kept or b"", masked=masked)
            taking = ("mirror", "settle", store.selector, listed.reason, "--other")
            remedy = Remedy("The other text is marked with -. To take it instead", taking)
            why = f"a conflict, in which {listed.why}"
            yield ReviewItem(store, change, diff, why=why, remedy=remedy, conflict=listed)


def settle_seen(items: Iterable[ReviewItem]) -> None:
    """Close the conflicts among these items, in favour of the notes as they are."""
    seen = [item.conflict for item in items if item.conflict]
    if seen:
        from ..mirror.conflicts import settle

        settle(seen)
