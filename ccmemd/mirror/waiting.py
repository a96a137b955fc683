"""The reasons for which a store must wait, and is not exchanged with the repository in this run."""

import functools
import os
from collections.abc import Mapping

from ..bundles.matching import AWAITS_RELINK
from ..bundles.project_places import Identify
from ..index.read import Reader, Store
from ..index.read.workspaces import seen_at_path
from ..locations import is_within
from ..notes.left_overs import holds_notes_of_a_folder_that_left, left_over_files, ways_to_settle
from ..notes.mirror_outcome import WaitReason
from ..projects import identity
from ..projects.identity import Kinship
from ..projects.lineage import Lineage
from ..projects.occupancy import has_served_another_folder, occupancy_of
from ..text.display import named, short_path
from . import left_notes, workspace_check
from .layout import Snapshot
from .local_store import LocalStore
from .state import MirrorState, Pairing


class MustWait(Exception):
    """Why a project cannot be exchanged now, with the workspace here that it is about, if any."""

    def __init__(self, why: str, reason: str = "", workspace: str | None = None) -> None:
        super().__init__(why)
        self.why = why
        self.reason = reason
        self.workspace = workspace


class StoreGuard:
    """Raises MustWait for a store that may hold another project's notes.

    `stores` has every store by its folder.
    """

    def __init__(
        self,
        reader: Reader,
        lineage: Lineage,
        stores: Mapping[str, Store],
        snapshot: Snapshot,
        identify: Identify,
    ) -> None:
        self._reader = reader
        self._lineage = lineage
        self._stores = stores
        self._snapshot = snapshot
        self._identify = identify

    def is_still_its_project(self, key: str, pairing: Pairing) -> bool:
        """Whether a paired workspace is the project that it was. In doubt it raises MustWait."""
        store = self._stores.get(pairing.folder)
        if store and self._awaits_a_relink(pairing, store):
            raise MustWait(AWAITS_RELINK)
        places = functools.partial(self._snapshot.places, key)
        answer, reason = workspace_check.check(pairing, places, self._identify)
        if answer is Kinship.DOUBTFUL:
            if self._is_clone_of_another(key, pairing):
                return False
            why = f"the folder here may be another project than the repository's: {reason}"
            raise MustWait(why, WaitReason.DOUBTFUL)
        if answer is Kinship.DIFFERENT or self._has_lost_its_key(key, pairing):
            return False
        if store:
            self._require_that_no_stranger_wrote(pairing, store)
        return True

    def require_no_others_notes(
        self, state: MirrorState, folder: str, workspace: str | None
    ) -> None:
        """Make a project that is about to be paired wait while its store holds another's notes."""
        store = self._stores.get(folder)
        if store and not store.is_removed:
            if store.needs_relink or self._lineage.is_superseded(store):
                raise MustWait(AWAITS_RELINK)
            self._require_no_left_overs(store, workspace)
        if workspace and folder in state.left_notes:
            clone = self._snapshot.clone
            files = left_notes.left_in(state, clone, folder, self._identify(workspace))
            if files:
                why = f"its store still holds notes of the project that was there: {named(files)}"
                raise MustWait(why, WaitReason.LEFT_NOTES, workspace)

    def require_reachable(self, pairing: Pairing) -> None:
        """Make a pairing wait if its store is missing or empty, and must not be made anew."""
        has_no_workspace = bool(pairing.workspace) and not os.path.isdir(pairing.workspace or "")
        if os.path.isdir(pairing.folder):
            if has_no_workspace and self._is_nobodys(pairing):
                pairing.start_afresh()
                raise MustWait("its workspace is gone, and its store is empty")
            return
        if has_no_workspace:
            pairing.start_afresh()
            raise MustWait("its workspace and its store are gone")
        # Were notes written into an empty mount point, the real store would later look reverted.
        projects = f"{pairing.root}/projects"
        is_usual = is_within(pairing.folder, projects)
        above = projects if is_usual else os.path.dirname(pairing.folder)
        if pairing.base and not os.path.isdir(above):
            raise MustWait(f"{short_path(above)} is missing")

    def _awaits_a_relink(self, pairing: Pairing, store: Store) -> bool:
        """Whether the notes in a store may be those of two folders that have had its path."""
        if not has_served_another_folder(self._reader, self._lineage, store):
            return False
        stays = occupancy_of(self._reader, self._lineage, store).stays
        has_all_left_before = pairing.found_empty_at and all(
            stay.until < pairing.found_empty_at for stay in stays[:-1]
        )
        if not has_all_left_before or not store.exists or stays[-1].place:
            return True
        return holds_notes_of_a_folder_that_left(self._reader, self._lineage, store)

    def _is_nobodys(self, pairing: Pairing) -> bool:
        """Whether a store is empty, and the index knows of no folder that had its path.

        What arrived there would pass for the notes of the next folder to come.
        """
        store = self._stores.get(pairing.folder)
        if store and seen_at_path(self._reader, store.id, store.path):
            return False
        return not LocalStore(pairing.folder).has_notes

    def _is_clone_of_another(self, key: str, pairing: Pairing) -> bool:
        """Whether a new clone has the workspace's path, and is another project of the repository.

        That settles the doubt about two projects that began with the same commit.
        """
        workspace = pairing.workspace
        if not workspace or not pairing.accepted:
            return False
        if workspace_check.is_same_clone(pairing, workspace):
            return False
        found = self._identify(workspace)
        return bool(found.remote) and any(
            place.remote and identity.compare(found, place.identity).is_same
            for other in self._snapshot.trees.keys() - {key}
            for place in self._snapshot.places(other)
        )

    def _has_lost_its_key(self, key: str, pairing: Pairing) -> bool:
        """Whether another project took the key before this one's first notes were sent."""
        if pairing.base or pairing.is_named or not pairing.accepted:
            return False
        known = [place.identity for place in self._snapshot.places(key)]
        if not known or not pairing.is_key_ours:
            return False
        return not identity.closest(pairing.accepted.identity, known).is_same

    def _require_that_no_stranger_wrote(self, pairing: Pairing, store: Store) -> None:
        """Make a store wait that has also served a project which is no longer there to ask."""
        if store.is_removed and os.path.isdir(pairing.workspace or ""):
            return  # it holds nothing, and no scan has looked at its workspace since it went
        if store.exists:
            self._require_no_left_overs(store, pairing.workspace)
        elif occupancy_of(self._reader, self._lineage, store).has_deleted_project:
            raise MustWait("two projects have had its path, and both are gone", WaitReason.DOUBTFUL)
        else:
            # The scan forgets the first folder if the store was empty when the second one came.
            seen = seen_at_path(self._reader, store.id, store.path)
            if workspace_check.has_served_a_stranger(pairing, seen):
                raise MustWait("another project was the last at its path", WaitReason.DOUBTFUL)

    def _require_no_left_overs(self, store: Store, workspace: str | None) -> None:
        files = left_over_files(self._reader, self._lineage, store)
        if files:
            why = f"its store still holds notes of a deleted project: {named(files)}."
            raise MustWait(f"{why} {ways_to_settle(store)[0]}", WaitReason.LEFT_NOTES, workspace)
