"""Which store here goes with which folder of the repository, as projects come, move and go."""

import os
import time
from collections.abc import Callable

from ..bundles.format import Refused
from ..bundles.matching import (
    AWAITS_RELINK,
    Counterpart,
    Unplaced,
    WorkspaceFinder,
    counterpart_of,
    same_place,
)
from ..bundles.project_places import Identify, ProjectPlace, local_roots, place_of, roots_for
from ..index.read import Reader, Store
from ..locations import is_within
from ..notes.mirror_outcome import Listed, WaitReason
from ..plans.plan import Plan
from ..projects import identity
from ..projects.exclusion import Exclusion
from ..projects.lineage import Lineage
from ..projects.loaded import current_root
from ..text.display import named, printable, short_path
from . import joining, layout, left_out, mirrored_stores, workspace_check
from .following_relinks import RelinkFollower
from .layout import Snapshot
from .local_store import LocalStore
from .state import MirrorState, Pairing
from .waiting import MustWait, StoreGuard


class Pairer:
    """Updates the pairings. Afterwards, `waiting` has the projects that cannot be exchanged."""

    def __init__(
        self, reader: Reader, state: MirrorState, snapshot: Snapshot, identify: Identify
    ) -> None:
        self._reader = reader
        self._state = state
        self._snapshot = snapshot
        self._identify = identify
        self._lineage = Lineage(reader)
        self._roots = local_roots(reader) or [current_root(reader)]
        self._stores = {store.folder: store for store in reader.every_store()}
        self._guard = StoreGuard(reader, self._lineage, self._stores, snapshot, identify)
        self._exclusion = Exclusion(reader)
        self._keys: dict[str, str] = {}  # by the store's real folder
        self._unplaced: dict[str, list[ProjectPlace]] = {}  # by key, with the latest place first
        self.waiting: dict[str, Listed] = {}

    def pair(self, search: Callable[[list[ProjectPlace]], list[str]]) -> None:
        """Bring the pairings up to date. `search` looks for clones that have no sessions yet."""
        state = self._state
        follower = RelinkFollower(
            self._reader, self._lineage, self._stores, self._snapshot.places, self._identify
        )
        follower.catch_up(state)
        for key in list(state.pairings):
            if follower.is_under_way(state.pairings[key]):
                self.pause(key, AWAITS_RELINK)
            else:
                self._check_workspace(key)
        left_out.mark_pairings(self._reader, state, self._exclusion)
        joining.mend_splits(self._reader, self._lineage, state, self._snapshot)
        joining.choose_survivors(state, self._snapshot)
        self._keys = {
            self._real(pairing.folder): key
            for key, pairing in state.pairings.items()
            if not pairing.is_leaving
        }
        self._place_arrivals(search)
        self._send_what_was_added()
        self._drop_settled_doubts()
        for key, pairing in state.pairings.items():
            try:
                self._guard.require_reachable(pairing)
            except MustWait as wait:
                if key not in self.waiting:
                    self.pause(key, wait.why)
        left_out.mark_pairings(self._reader, state, self._exclusion)
        self._ask_nothing_about_what_is_left_out()

    def pause(self, key: str, why: str, reason: str = "") -> None:
        """Leave a paired project out of this run."""
        pairing = self._state.pairings[key]
        self.waiting[key] = Listed(
            pairing.name,
            pairing.label,
            pairing.folder,
            key,
            file=None,
            why=printable(why),
            reason=reason,
            workspace=pairing.workspace,
        )

    def is_in_its_root(self, key: str) -> bool:
        """Pause a project, and return false, if the repository has it in another root."""
        pairing = self._state.pairings[key]
        places = self._snapshot.places(key)
        if pairing.is_named or pairing.earlier or pairing.root not in self._roots:
            return True
        if pairing.root in roots_for(places, self._roots):
            return True
        self.pause(key, _in_another_root(places), WaitReason.DOUBTFUL)
        return False

    def _ask_nothing_about_what_is_left_out(self) -> None:
        state = self._state
        silent = {*state.removed_keys, *state.pairings.keys() - state.exchanged.keys()}
        self.waiting = {
            key: one
            for key, one in self.waiting.items()
            if key not in silent and not self._exclusion.has_folder(one.workspace or "")
        }

    def _check_workspace(self, key: str) -> None:
        """Pause or end a pairing whose workspace may be another project by now."""
        pairing = self._state.pairings[key]
        try:
            if not self._guard.is_still_its_project(key, pairing):
                self._state.unpair(key)
                if pairing.base:  # a removal was meant for the project that has left the store
                    self._state.removed_stores.pop(pairing.folder, None)
        except MustWait as wait:
            self.pause(key, wait.why, wait.reason)

    def _place_arrivals(self, search: Callable[[list[ProjectPlace]], list[str]]) -> None:
        """Pair each project of the repository that has no workspace here with one that it has."""
        pairings = self._state.pairings
        for key in self._snapshot.trees:
            if key in pairings and not self._has_lost_its_workspace(key):
                continue
            try:
                description = self._snapshot.store(key).description
            except Refused as refusal:
                self.waiting[key] = Listed(key, key, None, key, None, printable(str(refusal)))
                continue
            if description:
                self._unplaced[key] = description.places[::-1]
        # A search takes seconds, and is not made for a project that still has its store here.
        with_store = {key for key, pairing in pairings.items() if os.path.isdir(pairing.folder)}
        with_store -= self.waiting.keys()  # in doubt, that store may be another project's
        not_sought = with_store.union(self._state.removed_keys)
        wanted = [
            place for key in self._unplaced.keys() - not_sought for place in self._unplaced[key]
        ]
        finder = WorkspaceFinder(self._reader, wanted, search, self._identify)
        for key in sorted(self._unplaced, key=self._rank):
            try:
                self._place(key, finder)
            except MustWait as wait:
                if key not in pairings:
                    self._list_as_waiting(key, self._unplaced[key][0], wait)

    def _has_lost_its_workspace(self, key: str) -> bool:
        """Whether a paired project may take a new workspace. One that moved awaits its relink."""
        pairing = self._state.pairings[key]
        if key in self.waiting:
            return self.waiting[key].reason == WaitReason.DOUBTFUL
        store = self._stores.get(pairing.folder)
        if store and not store.is_removed:
            return store.is_orphaned and not store.moved_to
        return bool(pairing.workspace) and not os.path.isdir(pairing.workspace or "")

    def _rank(self, key: str) -> int:
        """A sort key by which a project in the same place gets the first choice of workspace."""
        return 0 if same_place(self._unplaced[key][0]) else 1

    def _place(self, key: str, finder: WorkspaceFinder) -> None:
        """Pair a project by the latest of its places that leads to a store. It may have to wait."""
        places = self._unplaced[key]
        roots = roots_for(places, self._roots)
        if not roots:
            raise MustWait(_in_another_root(places))
        waits = []
        for place in places:
            try:
                found = _counterpart(roots[0], place, finder)
                if len(roots) > 1:
                    why = "the repository does not say which of the roots here it belongs to"
                    raise MustWait(why, WaitReason.DOUBTFUL, found.workspace)
                self._require_free(place, found)
            except MustWait as wait:
                waits.append(wait)
                continue
            # A store that this machine has not sent yet takes the folder that another has made.
            replaced = self._state.pairings.keys() & {self._keys.get(self._real(found.folder)), key}
            is_sent = any(self._state.pairings[earlier].is_sent for earlier in replaced)
            for earlier in replaced:
                self._keys.pop(self._real(self._state.pairings[earlier].folder), None)
                self.waiting.pop(earlier, None)
                self._state.unpair(earlier)
            self._pair(key, found, roots[0], place.name).is_sent = is_sent
            return
        raise next((wait for wait in waits if wait.reason), waits[0])

    def _require_free(self, place: ProjectPlace, found: Counterpart) -> None:
        """Make a project wait if its store here goes with another folder of the repository."""
        holder = self._keys.get(self._real(found.folder))
        if holder in self._snapshot.trees or holder in self.waiting:
            why = f"its store here already goes with {holder}"
            is_split = place.identity.uses_git and holder not in self.waiting
            raise MustWait(why, WaitReason.SPLIT if is_split else "", found.workspace)
        self._guard.require_no_others_notes(self._state, found.folder, found.workspace)

    def _send_what_was_added(self) -> None:
        """Pair the stores that `mirror add` has chosen, by name or with `--all`."""
        state = self._state
        chosen = [self._stores[folder] for folder in state.chosen if folder in self._stores]
        chosen = [self._lineage.live(store) for store in chosen]
        # A store without notes is not in the index, but may be paired with what arrives for it.
        empty = [folder for folder in state.chosen if folder not in self._stores]
        state.chosen = []
        for folder in empty:
            key = self._keys.get(self._real(folder))
            if key:
                state.pairings[key].is_sent = True
            else:
                state.chosen.append(folder)
        for store in chosen:
            if not self._exclusion.has_store(store) and not self._send(store, is_named=True):
                state.chosen.append(store.folder)
        if not state.sends_all:
            return
        for store in mirrored_stores.taken_by_all(self._reader):
            self._send(store, is_named=False)
        for pairing in state.exchanged.values():
            if not pairing.is_sent and not pairing.is_in_its_workspace:
                pairing.is_sent = not mirrored_stores.is_temporary(pairing.workspace)

    def _send(self, store: Store, *, is_named: bool) -> bool:
        """Have a store sent, and return whether it is paired now."""
        key = self._keys.get(store.notes_folder)
        if key:
            self._state.pairings[key].is_sent = True
            return True
        if not LocalStore(store.folder).has_notes or self._awaits_notes(store):
            return False
        place = place_of(self._reader, store, self._identify)
        twins = self._waiting_for(store, place)
        if not is_named and (twins or self._is_in_doubt(store, place)):
            return False  # the user must say which project is meant
        sure = [key for key in twins if len(roots_for(self._unplaced[key], self._roots)) == 1]
        in_use = self._snapshot.trees.keys() | self._state.pairings.keys()
        key = sure[0] if sure else layout.new_key(place, in_use)
        try:
            self._guard.require_no_others_notes(self._state, store.folder, store.workspace)
        except MustWait as wait:
            self._list_as_waiting(key, place, wait)
            return False
        self.waiting.pop(key, None)
        found = Counterpart(store.folder, store.workspace, "")
        pairing = self._pair(key, found, store.root, store.name)
        pairing.is_sent = True
        pairing.is_key_ours = not sure
        return True

    def _waiting_for(self, store: Store, place: ProjectPlace) -> list[str]:
        """The keys of the waiting projects that are the same project as a store."""

        def is_same(other: ProjectPlace) -> bool:
            if other.agent != place.agent or (place.agent and other.kind != place.kind):
                return False
            if not place.path and not other.path:
                return bool(place.agent) or place.name == other.name
            return identity.compare(place.identity, other.identity).is_same

        return [
            key
            for key, places in self._unplaced.items()
            if key not in self._state.pairings and any(map(is_same, places))
            if store.root in roots_for(places, self._roots)
        ]

    def _is_in_doubt(self, store: Store, place: ProjectPlace) -> bool:
        """Whether a waiting project may be this store's. Two remotes make two projects."""
        return any(
            not (place.remote and any(other.remote for other in self._unplaced[key]))
            for key, one in self.waiting.items()
            if one.reason == WaitReason.DOUBTFUL and key in self._unplaced
            if store.workspace and one.workspace == store.workspace and not one.folder
        )

    def _awaits_notes(self, store: Store) -> bool:
        """Whether a store is the new place of a moved project, and so no project of its own."""
        earlier = self._reader.stores_at([store.path]) if store.path else []
        return any(
            other.id != store.id and other.needs_relink and not other.is_removed
            for other in earlier
            if other.root == store.root
        )

    def _drop_settled_doubts(self) -> None:
        """Stop asking about a workspace that is being sent as a project of its own."""
        taken = {one.workspace for key, one in self._state.pairings.items() if one.is_sent}
        for key, one in self.waiting.items():
            is_settled = one.workspace in taken and not one.folder and len(self._roots) == 1
            if one.reason == WaitReason.DOUBTFUL and is_settled:
                self.waiting[key] = one._replace(reason="")

    def _list_as_waiting(self, key: str, place: ProjectPlace, wait: MustWait) -> None:
        self.waiting[key] = Listed(
            place.name,
            printable(place.label),
            None,
            key,
            file=None,
            why=printable(wait.why),
            reason=wait.reason,
            workspace=wait.workspace,
        )

    def _pair(self, key: str, found: Counterpart, root: str, name: str) -> Pairing:
        """Record a new pairing. `name` is used if the store has no name of its own yet."""
        store = self._stores.get(found.folder)
        if store:
            name = store.name
            label = store.label
        elif found.folder.startswith(f"{root}/projects/"):
            name = found.folder.split("/")[-2]
            label = printable(short_path(found.workspace or ""))
        else:
            label = printable(short_path(found.folder))
        pairing = Pairing(found.folder, root, name, label, found.workspace, time.time())
        if store and store.is_removed:
            pairing.found_empty_at = pairing.paired_at
        workspace_check.accept(pairing, self._identify)
        self._state.pairings[key] = pairing
        self._state.left_notes.pop(found.folder, None)
        self._keys[self._real(found.folder)] = key
        return pairing

    def _real(self, folder: str) -> str:
        store = self._stores.get(folder)
        return store.notes_folder if store else os.path.realpath(folder)


def _counterpart(root: str, place: ProjectPlace, finder: WorkspaceFinder) -> Counterpart:
    """The store for a project. Nobody sees a run's plan, so an agent's store needs more care."""
    try:
        found = counterpart_of(Plan(""), root, place, finder.find)
    except Unplaced as why:
        reason = WaitReason.DOUBTFUL if why.doubtful else ""
        raise MustWait(why.cause, reason, why.doubtful) from None
    workspace = found.workspace
    if place.agent and workspace:
        if not is_within(os.path.realpath(found.folder), workspace):
            raise MustWait(f"a link leads its store out of {short_path(workspace)}")
        # Without git, the repository could name any folder.
        if not place.identity.uses_git and not os.path.isdir(f"{workspace}/.claude"):
            raise MustWait(f"{short_path(workspace)} has no .claude folder yet")
    return found


def _in_another_root(places: list[ProjectPlace]) -> str:
    roots = sorted({place.root for place in places if place.root})
    return f"it belongs to the root {named(roots)}"
