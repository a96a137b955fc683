"""Which folder stood at a workspace's path when, and so whose each change to the store was."""

import math
from typing import NamedTuple

from ..classify.search import is_in_trash
from ..classify.verdict import Reason, Status
from ..claude.names import encode
from ..claude.places import project_place
from ..claude.settings import memory_folder
from ..disk.sighting import sight
from ..disk.view import Disk
from ..index.read import Event, Reader, Store, workspaces
from ..index.read.relinks import Bond
from ..index.read.workspaces import Sighted
from . import identity
from .lineage import Lineage


class Stay(NamedTuple):
    """The time for which one folder had the path. It begins where the one before it ends."""

    place: str | None  # where that folder is now; None if it is still there, or was deleted
    until: float  # when the next folder arrived
    noticed_at: float  # when a scan first saw the next one
    is_deleted_project: bool = False  # it is gone, and no later folder is the same project


class Occupancy(NamedTuple):
    stays: list[Stay]  # oldest first

    @property
    def places(self) -> list[str]:
        """Where the folders are now that have left the path, in the order in which they had it."""
        return list(dict.fromkeys(stay.place for stay in self.stays if stay.place))

    @property
    def has_deleted_project(self) -> bool:
        return any(stay.is_deleted_project for stay in self.stays)

    def since(self, place: str) -> float | None:
        """When the folder that is now at `place` arrived, unless it was the first."""
        first = [stay.place for stay in self.stays].index(place)
        return self.stays[first - 1].until if first else None

    def until(self, place: str) -> float | None:
        """When the folder that is now at `place` was last replaced, if it was."""
        last = max(stay.until for stay in self.stays if stay.place == place)
        return None if last == math.inf else last

    def owner_at(self, written_at: float, seen_at: float = 0) -> str | None:
        """Where the folder is now that a write was made for. None if it has not moved away."""
        stay = self._stay_at(written_at, seen_at)
        return stay.place if stay else None

    def owner_of(self, event: Event) -> str | None:
        return self.owner_at(event.written_at, event.at)

    def is_left_over(self, event: Event) -> bool:
        """Whether a change was made for a project that was deleted before another took the path."""
        return self.was_for_a_deleted_project(event.written_at, event.at)

    def was_for_a_deleted_project(self, written_at: float, seen_at: float) -> bool:
        """Whether the folder that had the path at the time of a write has been deleted."""
        stay = self._stay_at(written_at, seen_at)
        return stay is not None and stay.is_deleted_project

    def _stay_at(self, written_at: float, seen_at: float) -> Stay | None:
        """The stay in which a write was made.

        A copy can be older than the folder that it was made for, so a write that a scan saw only
        after it had seen the next folder is that one's.
        """
        for stay in self.stays:
            if written_at <= stay.until and seen_at <= stay.noticed_at:
                return stay
        return None


def occupancy_of(reader: Reader, lineage: Lineage, store: Store) -> Occupancy:
    """The folders that have had a store's path since a relink last took notes out of it."""
    seen = workspaces.seen_at_path(reader, store.id, store.path)
    stays = []
    for position, folder in enumerate(seen, 1):
        noticed_at = seen[position].seen_at if position < len(seen) else math.inf
        if folder.replaced_at:
            # A folder that came and went while the store was empty has left no witness.
            emptied_at = workspaces.emptied_after(reader, store.id, folder.replaced_at)
            noticed_at = min(noticed_at, emptied_at or math.inf)
        until = min(folder.replaced_at or math.inf, noticed_at)
        place = _place_of(folder)
        is_deleted_project = False
        if folder.replaced_at and not place and store.kind.traits.is_left_by_a_move:
            last = _last_of_its_project(folder, seen[position:], store.path)
            is_deleted_project = last is not seen[-1] and not _place_of(last)
            if folder.remote or folder.root_commit:
                place = _place_of(last)
        stays.append(Stay(place, until, noticed_at, is_deleted_project))
    if store.reason is Reason.REPLACED and not Occupancy(stays).places:
        # The original is gone, and the project lives on in the clone that it was relinked to.
        relinked_at = max((relink.at for relink in lineage.out_of(store.id)), default=0)
        stays = [Stay(store.moved_to, relinked_at, relinked_at)]
    return Occupancy(stays)


def _place_of(folder: Sighted) -> str | None:
    return None if is_in_trash(folder.found_at or "") else folder.found_at


def _last_of_its_project(folder: Sighted, later: list[Sighted], path: str | None) -> Sighted:
    """The last folder at the path that is this one again, or a clone that carries it on."""
    same = [folder]
    for other in later:
        if any(_is_same(one, other, path) for one in same):
            same.append(other)
    return same[-1]


def _is_same(earlier: Sighted, later: Sighted, path: str | None) -> bool:
    """Whether a later folder at the path is the earlier one again, or a clone of its project."""
    if (earlier.inode, earlier.birth_ns) == (later.inode, later.birth_ns):
        return True
    before = identity.remembered(path, [earlier])
    return identity.compare(before, identity.remembered(path, [later])).is_same


def has_notes_of_another_folder(reader: Reader, lineage: Lineage, store: Store) -> bool:
    """Whether a moved workspace's store was also written for a folder that had the same path."""
    if not store.kind.traits.is_left_by_a_move or store.moved_to is None:
        return False
    occupancy = occupancy_of(reader, lineage, store)
    if len(occupancy.stays) < 2 and store.reason is not Reason.REPLACED:
        return False
    changes = (event for event in reader.events(store.id) if event.file)
    return any(occupancy.owner_of(event) != store.moved_to for event in changes)


def has_served_another_folder(reader: Reader, lineage: Lineage, store: Store) -> bool:
    """Whether a second folder has had the path of a store that waits for its relink.

    A write to such a store would be taken for the later folder's.
    """
    if not store.needs_relink:
        return False
    return store.exists or len(occupancy_of(reader, lineage, store).stays) > 1


def former_occupancy(reader: Reader, lineage: Lineage, store: Store) -> Occupancy:
    """The folders whose notes earlier relinks took out of a store, if they have stayed put."""
    stays = []
    for relink in lineage.out_of(store.id):
        if relink.bond == Bond.REPLACED and relink.until and relink.heir_id:
            heir = reader.store(relink.heir_id)
            has_moved_on = any(later.at > relink.at for later in lineage.out_of(relink.heir_id))
            is_there = heir and heir.reason is Reason.PRESENT and not has_moved_on
            if relink.since:
                stays.append(Stay(None, relink.since, math.inf))
            stays.append(Stay(relink.workspace if is_there else None, relink.until, math.inf))
    return Occupancy(sorted(stays, key=lambda stay: (stay.until, stay.place is None)))


class NewPlace(NamedTuple):
    workspace: str
    memory: str  # the folder of the notes that sessions there load


def new_place_of_emptied(reader: Reader, lineage: Lineage, store: Store) -> NewPlace | None:
    """Where a project is now that moved after its store had lost every note.

    None if the store has served other folders too, since their notes must not go there.
    """
    if not store.is_removed or not store.kind.traits.is_default:
        return None
    seen = workspaces.seen_at_path(reader, store.id, store.path)
    place = _place_of(seen[0]) if len(seen) == 1 else None
    if not place or any(one.at > seen[0].seen_at for one in lineage.out_of(store.id)):
        return None
    if [span.status for span in reader.spans(store.id)][-2:-1] != [Status.EXISTING]:
        return None
    there = sight(Disk(), place)
    if (str(there.inode), there.birth) != (seen[0].inode, seen[0].birth_ns):
        return None
    memory = memory_folder(store.root, place)
    return None if memory == store.folder else NewPlace(place, memory)


def replaced_store_in(reader: Reader, folder: str) -> Store | None:
    """The store in a folder, if it still holds the notes of a project that has left its path."""
    there = next(iter(reader.stores_in(folder)), None)
    is_replaced = there and there.reason is Reason.REPLACED and there.kind.traits.is_left_by_a_move
    return there if is_replaced else None


def moved_onto_another(reader: Reader, store: Store) -> str | None:
    """Where the project is now whose notes are in the store at this workspace's new place."""
    if store.moved_to is None:
        return None
    there = replaced_store_in(reader, project_place(store.root, encode(store.moved_to)).folder)
    return there.moved_to if there else None
