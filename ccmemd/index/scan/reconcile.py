"""The one reconcile: list, judge and record a batch of stores in one transaction.

It is idempotent. Callers say where to look, and are never trusted for what happened.
"""

from collections.abc import Iterable

from ...classify.verdict import Status
from ...claude.places import Place
from ...disk.view import Disk
from ..database import Index
from . import withholding
from .judging import StoreJudge
from .listing import StoreLister
from .look import Look
from .record import Recorder, VerdictChange
from .roots import Root

_MOST_LOOKS = 5


def reconcile(
    index: Index,
    roots: Iterable[Root],
    places: list[Place],
    found_by: str,
    hints: list[str] | None,
) -> list[VerdictChange]:
    """Bring the index up to date for these places, and return the verdicts that changed.

    `hints` are the folders that events saw arrive. A full scan has None, and searches harder.
    """
    active = {root.path: root for root in roots}
    with index.write() as connection:
        for _ in range(_MOST_LOOKS):
            disk = Disk()
            lister = StoreLister(connection, active, disk)
            looks = lister.list_stores(places)
            judge = StoreJudge(connection, active, disk, lister)
            judge.judge(looks, hints or [], thorough=hints is None)
            # A drive unplugged during the look would have seemed mounted, and its folders deleted.
            if not disk.mounts_changed():
                break
        else:
            looks = [one for one in looks if one.verdict.status is Status.EXISTING]
        withholding.mark_excluded(connection, index.file, looks)
        recorder = Recorder(connection, disk, found_by)
        changes = [recorder.record(one) for one in looks]
    # A move, or a store that is newly excluded, bears on stores that were not looked at.
    if any(_may_exclude_others(one) for one, change in zip(looks, changes, strict=True) if change):
        withholding.catch_up(index)
    return [change for change in changes if change]


def _may_exclude_others(one: Look) -> bool:
    return bool(one.excluded_by or one.verdict.moved_to)
