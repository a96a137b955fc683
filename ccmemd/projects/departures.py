"""Where the folder is now that had a path at an earlier moment.

A session records only the path that its folder had then, which another project may have now.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Reader, Store
from ..index.read.relinks import Bond, PastRelink
from ..locations import is_within
from .lineage import Lineage
from .occupancy import occupancy_of

# A mark that lists, for each folder that moved with no store: its old path, when it was made,
# its new path, and when the move was seen.
MOVES_WITHOUT_NOTES = "moves_without_notes"


class _Departure(NamedTuple):
    """A folder had the path `old` between two moments, and was at `new` at a later one."""

    old: str
    since: float
    until: float
    new: str
    arrived_by: float


class Departures:
    """The moves that were followed, and those after which another folder has taken the path."""

    def __init__(self, reader: Reader | None) -> None:
        found: list[_Departure] = []
        if reader:
            lineage = Lineage(reader)
            found = [*_relinked(reader, lineage), *_replaced(reader, lineage)]
            for old, since, new, at in reader.mark(MOVES_WITHOUT_NOTES) or ():
                found.append(_Departure(old, since, at, new, at))
        # Of a folder and one inside it that left together, the inner one says more.
        self._departures = sorted(found, key=lambda one: (one.arrived_by, -len(one.old)))

    def concern(self, directory: str) -> bool:
        """Whether some folder has left this path, or one above it."""
        return any(is_within(directory, one.old) for one in self._departures)

    def place_now(self, directory: str, moment: float | None) -> str:
        """The path of the folder that was at `directory` at that moment."""
        moment = moment or 0
        for one in self._departures:
            was_there = one.since < moment <= one.until and moment < one.arrived_by
            if was_there and is_within(directory, one.old):
                directory = one.new + directory.removeprefix(one.old)
                moment = one.arrived_by
        return directory


def _relinked(reader: Reader, lineage: Lineage) -> Iterator[_Departure]:
    for relink in lineage.relinks:
        store = reader.store(relink.store_id) if _took_the_project(reader, relink) else None
        old = _own_path(store) if store else None
        # A folder that is relinked to a repository around it has not moved.
        if old and not is_within(old, relink.workspace):
            since = relink.since or -math.inf
            yield _Departure(old, since, relink.until or math.inf, relink.workspace, relink.at)


def _took_the_project(reader: Reader, relink: PastRelink) -> bool:
    """False if the old store's notes still serve its path, as those of a copy or a clone do."""
    if relink.bond == Bond.MOVED and relink.is_outlived:
        later = (span for span in reader.spans(relink.store_id) if span.since >= relink.at)
        return any(span.status == Status.REMOVED for span in later)
    return relink.bond != Bond.COPIED


def _replaced(reader: Reader, lineage: Lineage) -> Iterator[_Departure]:
    for store in reader.replaced_stores():
        old = _own_path(store)
        since = -math.inf
        for stay in occupancy_of(reader, lineage, store).stays:
            if old and stay.place:
                yield _Departure(old, since, stay.until, stay.place, math.inf)
            since = stay.until


def _own_path(store: Store) -> str | None:
    return store.workspace if store.kind.traits.is_default else None
