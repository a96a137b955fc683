"""Taking a project's notes out of a store that has since served another folder."""

import itertools
import os

from ..classify.verdict import Reason
from ..claude import settings
from ..claude.files import LARGEST_KEPT
from ..index.read import Event, Reader, Store
from ..index.read.journal import Relink
from ..index.read.relinks import Bond
from ..notes import copied_notes
from ..notes.dividing import Owner, divide
from ..notes.left_overs import DELETED_PROJECT, left_over_files, left_overs_among
from ..notes.references import is_index
from ..plans.plan import Plan
from ..projects.lineage import Lineage
from ..projects.occupancy import occupancy_of, replaced_store_in
from ..text.display import named, short_path
from .ancestor import common_ancestor
from .copying import link_into_workspace, merge_into, notes_in, remark_on_others, workspace_folder


def needs_handing_over(reader: Reader, lineage: Lineage, store: Store, destination: str) -> bool:
    """Whether some of a store's notes, now or later, are not for the folder at `destination`."""
    if not store.kind.traits.is_left_by_a_move or store.moved_to is None:
        return False
    occupancy = occupancy_of(reader, lineage, store)
    if store.reason is Reason.REPLACED:
        return destination in occupancy.places
    if destination != store.moved_to or len(occupancy.stays) < 2:
        return False
    return any(occupancy.owner_of(event) != destination for event in reader.events(store.id))


def store_to_clear(reader: Reader, lineage: Lineage, folder: str) -> Store | None:
    """The store in a folder, if it must give up another project's notes before it takes any."""
    for there in reader.stores_in(folder)[:1]:
        if left_over_files(reader, lineage, there):
            return there
    return replaced_store_in(reader, folder)


class Handover:
    """The steps for one such store. They are worked out from the disk as it is before the plan."""

    def __init__(self, plan: Plan, reader: Reader, lineage: Lineage, store: Store) -> None:
        self._plan = plan
        self._reader = reader
        self._lineage = lineage
        self.store = store
        self.occupancy = occupancy_of(reader, lineage, store)
        # A folder that moved into the repository at its old path goes on loading this store.
        self._still_served = {
            place
            for place in self.occupancy.places
            if settings.memory_folder(store.root, place) == store.folder
        }
        self._notes, self._others = notes_in(plan, store.notes_folder)
        self._shares = divide(reader, lineage, store, self._notes, self._owner_of)
        self._is_taken_out = False

    @property
    def places(self) -> list[str]:
        """The folders that get notes. One that only passed through is left out."""
        places = self.occupancy.places
        return [place for place in places if self._last_event(self.store, place)] or places[:1]

    def bring(self, place: str, folder: str) -> None:
        """Put the notes of the folder that is now at `place` into its store, `folder`."""
        store = self.store
        plan = self._plan
        if workspace_folder(store) is not None:
            link_into_workspace(plan, self._reader, store, place, folder)
        elif os.path.realpath(folder) == store.real_folder:
            plan.remarks.append(f"{short_path(place)} already uses these notes.")
        elif self._was_brought(place):
            plan.remarks.append(f"{short_path(place)} has had its notes since an earlier relink.")
        else:
            notes = self._shares[place]
            base = common_ancestor(self._reader, self._lineage, store, folder)
            base = {file: content for file, content in base.items() if file in notes}
            merge_into(plan, self._reader, notes, folder, base)
        for one in [store, *self._reader.team_of(store)]:
            heir = folder if one is store else one.kind.traits.folder_in(folder)
            plan.relinks.append(
                Relink(
                    store_id=one.id,
                    before=one.relinked_to,
                    after=place,
                    folder=heir,
                    bond=Bond.REPLACED,
                    through=self._last_event(one, place),
                    since=self.occupancy.since(place),
                    until=self.occupancy.until(place),
                )
            )

    def take_out(self) -> None:
        """Leave in the store only what belongs there. A second call does nothing."""
        if self._is_taken_out or workspace_folder(self.store) is not None:
            return
        self._is_taken_out = True
        stores = self._reader.stores_in(self.store.folder)
        sharers = [one.label for one in stores if one.id != self.store.id and not one.is_removed]
        if not sharers:
            self._set_left_overs_aside()
            self._keep_only_own_notes()
            remark_on_others(self._plan, self._others)
        elif os.path.islink(self.store.folder):
            self._set_link_aside(sharers)
        else:
            self._plan.warn(
                f"The notes stay in the store of {self.store.label}, where sessions still load "
                f"them, because a link leads there from {named(sharers)}."
            )

    def _keep_only_own_notes(self) -> None:
        own = self._shares[None]
        folder = self.store.notes_folder
        # Lines go before the notes that they point at.
        for file in sorted({*self._notes, *own}, key=lambda file: (not is_index(file), file)):
            path = f"{folder}/{file}"
            present = self._notes.get(file)
            if file in own:
                self._plan.write(path, own[file].content, own[file].mtime_ns, mode=own[file].mode)
            elif present and len(present.content) > LARGEST_KEPT:
                self._plan.warn(f"{short_path(path)} is too large for undo. Delete it by hand.")
            else:
                self._plan.remove(path)
        label = self.store.label
        if own and self.occupancy.places:
            kept = named([file for file in own if not is_index(file)] or list(own))
            self._plan.remarks.append(f"Written for another folder at {label}, so left: {kept}")
        if self.store.exists and self.occupancy.places:
            self._plan.remarks.append(
                f"The store of {label} gives up the notes of the folder that left."
            )

    def _set_left_overs_aside(self) -> None:
        """Keep a deleted project's notes beside the store, where no session loads them."""
        files = left_overs_among(self._reader, self._lineage, self.store, self._notes).files
        if not files:
            return
        first = f"{self.store.folder}-of-deleted-project"
        names = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
        aside = next(name for name in names if not os.path.lexists(name))
        for file in files:
            state = self._shares[DELETED_PROJECT].get(file, self._notes[file])
            self._plan.write(f"{aside}/{file}", state.content, state.mtime_ns, mode=state.mode)
        self._plan.remarks.append(
            f"The notes of a deleted project that was at {self.store.label} are kept in "
            f"{short_path(aside)}."
        )

    def _set_link_aside(self, sharers: list[str]) -> None:
        aside = f"{self.store.folder}-before-relink"
        self._plan.rename(self.store.folder, aside)
        self._plan.remarks.append(
            f"The store of {self.store.label} was a link to the notes of {named(sharers)}. "
            f"The link is kept as {short_path(aside)}."
        )
        later = [file for file in self._shares[None] if not is_index(file)]
        if later:
            self._plan.warn(f"Written through it for another folder, and left: {named(later)}")

    def _owner_of(self, event: Event) -> Owner:
        if self.occupancy.is_left_over(event):
            return DELETED_PROJECT
        place = self.occupancy.owner_of(event)
        return None if place in self._still_served else place

    def _last_event(self, store: Store, place: str) -> int:
        """The id of the last change that was made for a folder, or 0."""
        events = self._reader.events(store.id)
        own = (e.id for e in events if e.file and self.occupancy.owner_of(e) == place)
        return max(own, default=0)

    def _was_brought(self, place: str) -> bool:
        """Whether an earlier relink copied all of a folder's notes, and the copies live on."""
        relinks = [one for one in self._lineage.out_of(self.store.id) if one.bond != Bond.COPIED]
        if not self.store.is_relinked or not relinks:
            return False
        family = [self.store, *self._reader.team_of(self.store)]
        if any(self._last_event(one, place) > relinks[-1].through for one in family):
            return False
        heir = self._reader.store(relinks[-1].heir_id or 0)
        return copied_notes.anything_survives(self._reader, self.store, [heir])
