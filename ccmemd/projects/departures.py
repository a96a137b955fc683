"""Where the folder is now that had a path at an earlier moment.

A session records only the path that its folder had then, which another project may have now.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Reader, Store, workspaces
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


class _DeletedProject(NamedTuple):
    """It had a path between two moments, and an unrelated project has had it since."""

    path: str
    since: float
    until: float


class Departures:
    """The moves that were followed, and the folders whose path another has taken."""

    def __init__(self, reader: Reader | None) -> None:
        found: list[_Departure] = []
        self._deleted: list[_DeletedProject] = []
        if reader:
            lineage = Lineage(reader)
            self._deleted = list(_deleted_projects(reader, lineage))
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
        return self._follow(directory, moment or 0)[0]

    def deleted_with(self, directory: str, moment: float | None) -> str | None:
        """The last path of the deleted project that this folder was in, if another has taken it."""
        if not self._deleted:
            return None
        directory, moment = self._follow(directory, moment or 0)
        for one in self._deleted:
            if one.since < moment <= one.until and is_within(directory, one.path):
                return one.path
        return None

    def _follow(self, directory: str, moment: float) -> tuple[str, float]:
        """The last path of a folder, and a moment at which it was there."""
        for one in self._departures:
            was_there = one.since < moment <= one.until and moment < one.arrived_by
            if was_there and is_within(directory, one.old):
                directory = one.new + directory.removeprefix(one.old)
                moment = one.arrived_by
        return directory, moment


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


def _deleted_projects(reader: Reader, lineage: Lineage) -> Iterator[_DeletedProject]:
    store_ids = workspaces.stores_whose_folder_was_replaced(reader)
    for store in filter(None, map(reader.store, store_ids)):
        path = _own_path(store)
        since = -math.inf
        for stay in occupancy_of(reader, lineage, store).stays:
            if path and stay.is_deleted_project:
                yield _DeletedProject(path, since, stay.until)
            since = stay.until


def _own_path(store: Store) -> str | None:
    return store.workspace if store.kind.traits.is_default else None
