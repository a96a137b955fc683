"""The notes that a deleted project left in the store of the next project at its path."""

import contextlib
from typing import NamedTuple

from ..errors import Failure
from ..index.read import Event, Reader, Store
from ..plans.plan import list_notes, look_at
from ..projects.lineage import Lineage
from ..projects.occupancy import occupancy_of
from ..text.remedy import Remedy
from .dividing import Notes, Owner, divide, lines_in
from .references import is_index

DELETED_PROJECT = "a deleted project"  # as an owner; every other is an absolute path


class LeftOvers(NamedTuple):
    files: list[str]  # the notes that are the deleted project's, whole or in part
    rest: Notes  # the store's notes without anything of that project's


def left_overs_among(reader: Reader, lineage: Lineage, store: Store, notes: Notes) -> LeftOvers:
    """Tell a deleted project's part of a store's notes from the rest."""
    occupancy = occupancy_of(reader, lineage, store)
    if not occupancy.has_deleted_project:
        return LeftOvers([], notes)

    def owner_of(event: Event) -> Owner:
        return DELETED_PROJECT if occupancy.is_left_over(event) else None

    shares = divide(reader, lineage, store, notes, owner_of)
    own = shares[None]
    theirs = shares[DELETED_PROJECT]

    def is_left_over(file: str) -> bool:
        foreign = set(lines_in(notes[file])) - set(lines_in(own.get(file))) - {""}
        if is_index(file):
            # The newcomer's entry for a namesake that it no longer has is in neither share.
            return not foreign.isdisjoint(lines_in(theirs.get(file)))
        return file not in own or bool(foreign)

    files = list(filter(is_left_over, notes))
    rest = {file: state for file, state in notes.items() if file not in files}
    rest |= {file: own[file] for file in files if file in own}
    return LeftOvers(files, rest)


def holds_notes_of_a_folder_that_left(reader: Reader, lineage: Lineage, store: Store) -> bool:
    """Whether any line that is in a store now was written for a folder that has moved away."""
    notes = _notes_in(store)
    own = divide(reader, lineage, store, notes, occupancy_of(reader, lineage, store).owner_of)[None]
    return any(file not in own or lines_in(own[file]) != lines_in(notes[file]) for file in notes)


def left_over_files(reader: Reader, lineage: Lineage, store: Store) -> list[str]:
    """The notes in a store that are a deleted project's, whole or in part."""
    if not occupancy_of(reader, lineage, store).has_deleted_project:
        return []
    return left_overs_among(reader, lineage, store, _notes_in(store)).files


def _notes_in(store: Store) -> Notes:
    notes = {}
    with contextlib.suppress(Failure):  # whoever goes on to use the notes reports that
        for file in list_notes(store.notes_folder)[0]:
            state = look_at(f"{store.notes_folder}/{file}")
            if state:
                notes[file] = state
    return notes


def ways_to_settle(store: Store) -> tuple[Remedy, ...]:
    """What the user can do about a deleted project's notes in a store, setting them aside first."""
    setting_aside = Remedy("To set them aside", ("relink", store.selector))
    if not store.exists or not store.path:
        return (setting_aside,)
    accepting = ("resolve", store.selector, "--at", store.path)
    return setting_aside, Remedy("If this is the same project", accepting)
