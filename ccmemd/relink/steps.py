"""The steps of a plan that relinks some stores, in the order that keeps their notes apart."""

import os

from ..checks.making_room import make_room
from ..claude import settings
from ..errors import Failure
from ..index.read import Reader, Store
from ..index.read.journal import Relink
from ..index.read.relinks import Bond
from ..notes import copied_notes
from ..notes.left_overs import left_over_files, ways_to_settle
from ..notes.merge_plan import store_for
from ..plans.plan import Plan
from ..projects.lineage import Lineage
from ..text.display import short_path
from ..text.remedy import Remedy
from .copying import copy_notes
from .handing_over import Handover, needs_handing_over, store_to_clear
from .transcripts import move_transcripts

Pair = tuple[Store, str]  # a store, and the workspace that it goes to


class RelinkSteps:
    """Adds the steps of some relinks to a plan.

    A store that holds another project's notes gives them up before it takes any. That project is
    then relinked in the same plan, whether it was asked for or not.
    """

    def __init__(self, plan: Plan, reader: Reader, lineage: Lineage, with_sessions: bool) -> None:
        self._plan = plan
        self._reader = reader
        self._lineage = lineage
        self._with_sessions = with_sessions
        self._handovers: dict[int, Handover] = {}
        self._to_bring: list[Handover] = []

    def add(self, pairs: list[Pair]) -> None:
        """Add the steps that take each store's notes to its workspace."""
        asked_for = {(store.id, destination) for store, destination in pairs}
        for store, destination in pairs:
            if needs_handing_over(self._reader, self._lineage, store, destination):
                self._handover_of(store)
            else:
                self._copy(store, destination)
            self._bring_what_waits(asked_for)
        # As late as it can be, so that a plan that is cut short has taken no note off the disk.
        for handover in self._handovers.values():
            handover.take_out()
        if not self._handovers:  # until it is scanned, such a store counts as another project's
            make_room(self._plan, self._reader)

    def _handover_of(self, store: Store) -> Handover:
        if store.id not in self._handovers:
            self._handovers[store.id] = Handover(self._plan, self._reader, self._lineage, store)
            self._to_bring.append(self._handovers[store.id])
        return self._handovers[store.id]

    def _bring_what_waits(self, asked_for: set[tuple[int, str]]) -> None:
        """Bring each handover's notes to their folders, which may call for further handovers."""
        while self._to_bring:
            handover = self._to_bring.pop(0)
            store = handover.store
            for place in handover.places:
                if (store.id, place) not in asked_for:
                    self._plan.remarks.append(
                        f"The notes of the project that moved from {store.label} to "
                        f"{short_path(place)} go there too, or two projects would share a store."
                    )
                handover.bring(place, self._cleared_store_of(store, place))
                if self._with_sessions:
                    move_transcripts(self._plan, self._reader, store, place, handover.occupancy)

    def _cleared_store_of(self, store: Store, workspace: str) -> str:
        """The folder that takes a store's notes, once any other project's are out of it."""
        main = store_for(self._plan, store.root, workspace)
        there = store_to_clear(self._reader, self._lineage, main)
        if there and there.real_folder != store.real_folder:
            self._handover_of(there).take_out()
        return store.kind.traits.folder_in(main)

    def _copy(self, store: Store, destination: str) -> None:
        """Relink a store that keeps its notes."""
        folder = self._cleared_store_of(store, destination)
        heir = _heir(self._reader, store, destination)
        if os.path.realpath(folder) == store.real_folder:
            self._plan.remarks.append(f"{short_path(destination)} already uses this store.")
            if store.moved_to:
                self._record(store, destination, folder)
        elif heir is None:
            self._require_notes_of_one_project(store)
            copy_notes(self._plan, self._reader, self._lineage, store, destination, folder)
            self._record(store, destination, folder)
        elif heir.needs_relink and store.relinked_to != destination:
            went = f"Its notes went to {heir.label}, which has the newer ones"
            self._plan.remarks.append(Remedy(went, ("relink", heir.selector)))
        else:
            self._plan.remarks.append("It is already relinked, and has not changed since.")
        if self._with_sessions:
            move_transcripts(self._plan, self._reader, store, destination)

    def _require_notes_of_one_project(self, store: Store) -> None:
        """Only the user knows whether a copy is meant for the deleted project or the newcomer."""
        if left_over_files(self._reader, self._lineage, store):
            cause = f"{store.label} also holds the notes of a deleted project that had its path"
            raise Failure(cause, *ways_to_settle(store))

    def _record(self, store: Store, destination: str, folder: str) -> None:
        """Have the plan record the relink of a store, and of the team store inside it."""
        bond = _bond(store)
        for one in [store, *self._reader.team_of(store)]:
            if one.relinked_to != destination or self._reader.has_changed_since_relink(one.id):
                heir = folder if one is store else one.kind.traits.folder_in(folder)
                self._plan.relinks.append(Relink(one.id, one.relinked_to, destination, heir, bond))


def _bond(store: Store) -> Bond:
    """The bond of a relink. A store that sessions go on loading stays a project of its own."""
    if not store.exists:
        return Bond.MOVED
    if store.path is None:
        return Bond.COPIED
    loaded = os.path.realpath(settings.memory_folder(store.root, store.path))
    return Bond.COPIED if loaded == store.real_folder else Bond.MOVED


def _heir(reader: Reader, store: Store, destination: str) -> Store | None:
    """The store that took its notes, and is at the destination or has followed it there.

    Copying again would bring back whatever has been edited or removed in that one since.
    """
    heir = copied_notes.store_used_in(reader, store, store.relinked_to)
    if heir is None or destination not in (store.relinked_to, heir.moved_to, heir.relinked_to):
        return None
    family = [store, *reader.team_of(store)]
    if any(reader.has_changed_since_relink(one.id) for one in family):
        return None
    return heir if copied_notes.anything_survives(reader, store, [heir]) else None
