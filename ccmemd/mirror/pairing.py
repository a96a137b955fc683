"""Which store here goes with which folder of the repository, as projects come, move and go."""

import contextlib
import os
import time
from collections.abc import Callable

from ..bundles.exporting import described
from ..bundles.format import Packed, Refused
from ..bundles.matching import (
    Counterpart,
    Unplaced,
    WorkspaceFinder,
    folder_for,
    label_of,
    same_place,
)
from ..classify.verdict import Reason
from ..claude import repository
from ..index.read import Reader, Store
from ..locations import is_within
from ..notes.mirror_outcome import Listed
from ..plans.plan import Plan
from ..projects.lineage import Lineage
from ..projects.loaded import current_root
from ..text.display import printable, short_path
from . import identity, moves
from .layout import Snapshot
from .local_store import LocalStore
from .state import MirrorState, Pairing


def stores_taken_by_all(reader: Reader) -> list[Store]:
    lineage = Lineage(reader)
    portable = (store for store in reader.stores() if store.kind.traits.is_portable)
    # An agent's store inside a workspace is often in that project's own git, so it must be named.
    stores = (store for store in portable if not store.kind.traits.is_in_workspace)
    return [store for store in stores if not lineage.is_settled(store)]


class Matchmaker:
    """`waiting` then holds, by key, the projects that cannot be exchanged now."""

    def __init__(self, reader: Reader, state: MirrorState, snapshot: Snapshot) -> None:
        self._reader, self._state, self._snapshot = reader, state, snapshot
        self._lineage, self._root = Lineage(reader), current_root(reader)
        self._stores = {store.folder: store for store in reader.every_store()}
        self._keys: dict[str, str] = {}  # by real folder
        self._places: dict[str, list[Packed]] = {}  # of the keys that have no store here
        self.waiting: dict[str, Listed] = {}

    def pair(self, search: Callable[[list[Packed]], list[str]]) -> None:
        """`search` looks for clones in which Claude Code has never run."""
        state = self._state
        self._keys = {self._real(p.folder): key for key, p in state.pairings.items()}
        for key in list(state.pairings):
            self._follow(key)
        for key in list(filter(self._is_replaced, state.pairings)):
            self._unpair(key)
        self._place_arrivals(search)
        chosen = [self._lineage.live(self._stores[f]) for f in state.chosen if f in self._stores]
        state.chosen = [store.folder for store in chosen if not self._send(store, is_named=True)]
        for store in stores_taken_by_all(self._reader) if state.sends_all else ():
            self._send(store, is_named=False)
        for key, pairing in state.pairings.items():
            pairing.is_sent |= state.sends_all and not pairing.is_in_its_workspace
            if why := self._why_paused(pairing):
                self.pause(key, why)

    def pause(self, key: str, why: str) -> None:
        pairing = self._state.pairings[key]
        self.waiting[key] = Listed(pairing.name, pairing.label, pairing.folder, key, None, why)

    def _follow(self, key: str) -> None:
        pairing = self._state.pairings[key]
        while moves.was_move_undone(self._reader, self._lineage, pairing):
            if self._real(pairing.earlier[-1].folder) in self._keys:
                break  # another project has that store by now
            self._leave(pairing.folder)
            moves.move_back(pairing)
            self._keys[self._real(pairing.folder)] = key
        if not (store := self._stores.get(pairing.folder)):
            return
        heir = moves.heir_of(self._reader, self._lineage, pairing, store)
        if heir.id != store.id:
            other = self._keys.get(heir.notes_folder, key)
            if other != key:  # two projects have become one, and the heir's place is in use
                self._state.pairings[other].is_sent |= pairing.is_sent
                self._unpair(key)
                return
            self._leave(pairing.folder)
            self._keys[heir.notes_folder] = key
            moves.move_to(pairing, heir)
        pairing.name, pairing.label = heir.name, heir.label
        pairing.workspace = heir.workspace or pairing.workspace

    def _is_replaced(self, key: str) -> bool:
        """Whether a clone of another project has taken the workspace's path."""
        pairing = self._state.pairings[key]
        stamp = identity.checkout_stamp(pairing.workspace)
        if stamp in ("", pairing.checkout) or self._has_moved_aside(pairing):
            return False
        if pairing.checkout:
            if not any(signs := repository.identify(pairing.workspace or "")):
                return False  # too new to tell
            with contextlib.suppress(Refused):
                description = self._snapshot.store(key).description
                if not identity.is_one_of(description.places if description else [], *signs):
                    return True
        pairing.checkout = stamp
        return False

    def _has_moved_aside(self, pairing: Pairing) -> bool:
        store = self._stores.get(pairing.folder)
        return bool(store and store.reason == Reason.REPLACED and store.needs_relink)

    def _place_arrivals(self, search: Callable[[list[Packed]], list[str]]) -> None:
        for key in self._snapshot.trees:
            pairing = self._state.pairings.get(key)
            if pairing and not self._has_lost_its_workspace(pairing):
                continue
            try:
                if description := self._snapshot.store(key).description:
                    self._places[key] = description.places[::-1]
            except Refused as refusal:
                self.waiting[key] = Listed(key, key, None, key, None, printable(str(refusal)))
        # A search takes seconds, and is not made for a project that still has its store here.
        housed = {key for key, p in self._state.pairings.items() if os.path.isdir(p.folder)}
        places = [place for key in self._places.keys() - housed for place in self._places[key]]
        finder = WorkspaceFinder(self._reader, places, search)
        for key in sorted(self._places, key=self._claim):
            why = self._place(key, finder)
            if why and key not in self._state.pairings:
                latest = self._places[key][0]
                label = printable(label_of(latest))
                self.waiting[key] = Listed(latest.name, label, None, key, None, why)

    def _claim(self, key: str) -> int:
        """Of a fork and its origin, or of two clones, the closer match chooses first."""
        place = self._places[key][0]
        if not (path := same_place(place)) or not os.path.isdir(path):
            return 1
        return 0 if repository.remote_of(path) == place.remote else 2

    def _place(self, key: str, finder: WorkspaceFinder) -> str:
        """Returns why it could not be."""
        causes = []
        for place in self._places[key]:
            try:
                found = folder_for(Plan(""), self._root, place, finder.find)
            except Unplaced as why:
                causes.append(why.cause)
                continue
            if doubt := identity.doubt_about(place, found):
                causes.append(doubt)
                continue
            holder = self._keys.get(self._real(found.folder))
            if holder and holder in self._snapshot.trees:
                causes.append(f"its store here already goes with {holder}")
                continue
            # A store that this machine has not sent yet takes the place that another has made.
            replaced = self._state.pairings.keys() & {holder, key}
            is_sent = any(self._state.pairings[earlier].is_sent for earlier in replaced)
            for earlier in replaced:
                self._unpair(earlier)
            self._pair(key, found, self._root, place.name).is_sent = is_sent
            return ""
        return causes[0]

    def _send(self, store: Store, *, is_named: bool) -> bool:
        """Returns whether it is paired now."""
        if not (key := self._keys.get(store.notes_folder)):
            if not is_named and not store.exists and store.folder in self._state.left:
                return False
            if not LocalStore(store.folder).has_notes or self._awaits_a_relink(store):
                return False
            place = described(self._reader, store)
            clones = [k for k in self.waiting if identity.is_clone(place, self._places.get(k, ()))]
            if clones and not is_named:
                return False  # the user must say which of several clones is meant
            in_use = self._snapshot.trees.keys() | self._state.pairings.keys()
            key = clones[0] if clones else identity.new_key(place, in_use)
            self.waiting.pop(key, None)
            self._pair(key, Counterpart(store.folder, store.workspace, ""), store.root, store.name)
        self._state.pairings[key].is_sent = True
        return True

    def _awaits_a_relink(self, store: Store) -> bool:
        """The first notes in a moved project's new place are no project of their own."""
        earlier = self._reader.stores_at([store.path]) if store.path else []
        return any(s.id != store.id and s.needs_relink and not s.is_removed for s in earlier)

    def _pair(self, key: str, found: Counterpart, root: str, name: str) -> Pairing:
        if store := self._stores.get(found.folder):
            name, label = store.name, store.label
        elif found.folder.startswith(f"{root}/projects/"):
            name, label = found.folder.split("/")[-2], printable(short_path(found.workspace or ""))
        else:
            label = printable(short_path(found.folder))
        pairing = Pairing(found.folder, root, name, label, found.workspace, time.time())
        pairing.checkout = identity.checkout_stamp(found.workspace)
        self._state.pairings[key], self._keys[self._real(found.folder)] = pairing, key
        return pairing

    def _unpair(self, key: str) -> None:
        self._leave(self._state.pairings.pop(key).folder)
        self._state.arrivals.pop(key, None)

    def _leave(self, folder: str) -> None:
        self._keys.pop(self._real(folder), None)
        self._state.left = sorted({*self._state.left, folder})

    def _has_lost_its_workspace(self, pairing: Pairing) -> bool:
        """Deleted, so that it may be cloned again anywhere. One that moved waits for its relink."""
        store = self._stores.get(pairing.folder)
        if store and not store.is_removed:
            return store.is_orphaned and not store.moved_to
        return bool(pairing.workspace) and not os.path.isdir(pairing.workspace or "")

    def _why_paused(self, pairing: Pairing) -> str:
        if self._has_moved_aside(pairing):
            return "it has moved, and another folder has its path: run `ccmemd relink`"
        if os.path.isdir(pairing.folder):
            return ""
        if pairing.workspace and not os.path.isdir(pairing.workspace):
            pairing.start_afresh()
            return "its workspace and its store are gone"
        # Were notes written into an empty mount point, the real store would later look reverted.
        projects = f"{pairing.root}/projects"
        above = projects if is_within(pairing.folder, projects) else os.path.dirname(pairing.folder)
        if pairing.base and not os.path.isdir(above):
            return f"{short_path(above)} is missing"
        return ""

    def _real(self, folder: str) -> str:
        store = self._stores.get(folder)
        return store.notes_folder if store else os.path.realpath(folder)
