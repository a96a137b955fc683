"""Keeping each pairing with its project's store through relinks, and through their undoing."""

import math
import os
import time
from collections.abc import Callable, Mapping

from ..bundles.project_places import Identify, ProjectPlace
from ..index.read import Reader, Store
from ..index.read.relinks import Bond, past_relinks
from ..projects import identity
from ..projects.lineage import Lineage
from ..projects.occupancy import occupancy_of
from . import arriving, workspace_check
from .clone import Clone
from .holds import UNDONE
from .layout import Snapshot
from .state import EarlierStore, MirrorState, Pairing


def catch_up_between_runs(reader: Reader, state: MirrorState) -> None:
    """Follow the relinks since the last run, so that a store finds its own project's pairing."""
    if not state.pairings:
        return
    stores = {store.folder: store for store in reader.every_store()}
    with Clone() as clone:
        places = Snapshot(clone, state.fetched).places
        RelinkFollower(reader, Lineage(reader), stores, places, identity.of_folder).catch_up(state)


class RelinkFollower:
    """Moves pairings to the stores that relinks have led to.

    `stores` has every store by its folder. `places` reads a project's places, given its key.
    """

    def __init__(
        self,
        reader: Reader,
        lineage: Lineage,
        stores: Mapping[str, Store],
        places: Callable[[str], list[ProjectPlace]],
        identify: Identify,
    ) -> None:
        self._reader = reader
        self._lineage = lineage
        self._stores = stores
        self._places = places
        self._identify = identify
        self._relinks = past_relinks(reader)

    def catch_up(self, state: MirrorState) -> None:
        """Take in the undos since the pairings were last looked at, and then the relinks."""
        while self._take_back_one_move(state):
            pass
        # An undo names files of the stores as they were paired before any newer relink.
        arriving.hold_what_was_undone(self._reader, state)
        self._follow(state)

    def _follow(self, state: MirrorState) -> None:
        """Move all pairings together, since two projects may have changed places."""
        moved = {}
        for key, pairing in list(state.pairings.items()):
            store = self._stores.get(pairing.folder)
            if not store:
                continue
            heir = self._heir_of(pairing, store)
            if heir.id == store.id:
                _rename(pairing, store)
            elif self._is_the_newcomers(key, pairing, heir):
                pairing.paired_at = time.time()  # so that it never follows that relink
            elif self._was_deleted_there(store, heir):
                state.unpair(key)
            elif self._move(state, key, heir):
                moved[key] = heir.notes_folder
        if not moved:
            return
        entered = set(moved.values())
        for key, pairing in state.pairings.items():
            if key not in moved and os.path.realpath(pairing.folder) in entered:
                pairing.is_leaving = True

    def is_under_way(self, pairing: Pairing) -> bool:
        """Whether a relink has taken the notes out, and the index has yet to see where to."""
        store = self._stores.get(pairing.folder)
        if not store:
            return False
        return any(
            one.bond == Bond.REPLACED and not one.heir_id and not one.is_undone
            for one in self._relinks
            if one.store_id == store.id and one.at > pairing.paired_at
        )

    def _heir_of(self, pairing: Pairing, store: Store) -> Store:
        """The store that the relinks since the pairing have led to, taken in their order."""
        since = pairing.paired_at
        for one in self._lineage.relinks:
            if (one.since or 0) > since:
                continue  # it took out the notes of a folder that came to the path later
            is_first = store.folder == pairing.folder
            if is_first and (one.until or math.inf) < (pairing.found_empty_at or 0):
                continue  # or of one that had left it before
            if one.store_id == store.id and one.at > since and one.bond != Bond.COPIED:
                store = self._reader.store(one.heir_id or 0) or store
                since = one.at
        return self._lineage.live(store)

    def _is_the_newcomers(self, key: str, pairing: Pairing, heir: Store) -> bool:
        """Whether release 1.1 paired the store for the folder that had taken its path.

        It sent the old notes as that one's. The pairing stays, so that their removal travels too.
        """
        if pairing.accepted or not os.path.isdir(pairing.workspace or ""):
            return False
        known = [place.identity for place in self._places(key)]
        is_here = identity.closest(self._identify(pairing.workspace or ""), known).is_same
        return is_here and self._is_another_project(key, pairing, heir)

    def _was_deleted_there(self, store: Store, heir: Store) -> bool:
        """Whether the relinked project has been deleted since, and another has its new path."""
        relink = self._lineage.last_between(store.id, heir.id)
        occupancy = occupancy_of(self._reader, self._lineage, heir)
        return relink is not None and occupancy.was_for_a_deleted_project(relink.at, relink.at)

    def _move(self, state: MirrorState, key: str, heir: Store) -> bool:
        """Move a pairing to the heir, and return true, or end it if that is another project.

        A relink has copied the notes, so the state that both sides last had still holds.
        """
        pairing = state.pairings[key]
        is_vouched_for = not self._is_another_project(key, pairing, heir)
        if not is_vouched_for and not workspace_check.is_same_clone(pairing, heir.workspace):
            state.unpair(key)
            return False
        state.leave(pairing)
        pairing.earlier.append(
            EarlierStore(
                pairing.folder,
                pairing.root,
                dict(pairing.base),
                pairing.commit,
                pairing.accepted,
                pairing.undone,
            )
        )
        pairing.folder = heir.folder
        pairing.root = heir.root
        pairing.paired_at = time.time()
        pairing.found_empty_at = None
        pairing.describe_again()
        _rename(pairing, heir)
        if is_vouched_for:
            workspace_check.accept(pairing, self._identify)
        return True

    def _is_another_project(self, key: str, pairing: Pairing, heir: Store) -> bool:
        known = [place.identity for place in self._places(key) if place.identity.uses_git]
        if pairing.accepted:
            known.append(pairing.accepted.identity)
        if not known or not heir.workspace:
            return False
        found = self._identify(heir.workspace)
        return all(identity.git_disagrees(one, found) for one in known)

    def _take_back_one_move(self, state: MirrorState) -> bool:
        """Go back one store for each undone relink, and return whether there was any.

        The undo took the copies away, which must delete nothing from the project.
        """
        undone = {key: one for key, one in state.pairings.items() if self._was_undone(one)}
        taken = {one.folder for key, one in state.pairings.items() if key not in undone}
        for pairing in undone.values():
            earlier = pairing.earlier.pop()
            pairing.start_afresh()
            if earlier.folder not in taken:
                pairing.folder = earlier.folder
                pairing.root = earlier.root
                pairing.base = earlier.base
                pairing.commit = earlier.commit
                pairing.accepted = earlier.accepted
                for file, base in (earlier.undone or {}).items():
                    pairing.held[file] = UNDONE._replace(base=base)
                state.left_notes.pop(earlier.folder, None)
        return bool(undone)

    def _was_undone(self, pairing: Pairing) -> bool:
        """Whether the relink that the pairing last followed has been undone.

        An index from a backup may lack that relink, which is no sign of an undo.
        """
        stores = self._reader.stores_in(pairing.earlier[-1].folder) if pairing.earlier else []
        if not stores:
            return False
        heirs = self._reader.stores_in(pairing.folder)
        if any(self._lineage.last_between(stores[0].id, heir.id) for heir in heirs):
            return False
        return any(one.is_undone and one.store_id == stores[0].id for one in self._relinks)


def _rename(pairing: Pairing, store: Store) -> None:
    pairing.name = store.name
    pairing.label = store.label
    pairing.workspace = store.workspace or pairing.workspace
