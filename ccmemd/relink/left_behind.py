"""Whether a folder's memory was left behind. A starting session waits, so this never scans."""

import os
from collections.abc import Iterator

from ..classify.verdict import Reason
from ..claude.settings import memory_folder
from ..disk import system
from ..index.read import Reader, Store, workspaces
from ..locations import is_same_file, path_and_parents
from ..text.remedy import Remedy


def stayed_behind(reader: Reader, directory: str, memory: str) -> list[tuple[Store, str]]:
    """Stores whose notes a session here should have, the newest first, each with its workspace.

    `memory` is the folder of the notes that the session loads.
    """
    directory = os.path.realpath(directory)
    in_use = os.path.realpath(memory)
    found: dict[int, tuple[Store, str]] = {}
    for store, place in _stores_of(reader, directory):
        if not _is_waiting(store) or store.real_folder == in_use:
            continue
        # Only if a relink would put the notes where this session looks.
        leads_here = os.path.realpath(memory_folder(store.root, place)) == in_use
        if leads_here and os.path.lexists(store.folder):
            found.setdefault(store.id, (store, place))
    return sorted(found.values(), key=lambda pair: -(pair[0].modified_at or 0))


def relinking_here(store: Store, place: str) -> Remedy:
    """The command that brings a store's notes to the folder that they were left behind by."""
    to = [] if place == store.moved_to else ["--to", place]
    # A remote store shares its name and its workspace with the local one.
    which = store.selector if store.kind.traits.is_default else store.folder
    return Remedy("To bring the notes along", ("relink", which, *to))


def _is_waiting(store: Store) -> bool:
    is_settled = store.is_relinked or store.pinned or not store.note_count
    return store.kind.traits.is_left_by_a_move and not is_settled and not store.serves_another_path


def _stores_of(reader: Reader, directory: str) -> Iterator[tuple[Store, str]]:
    """Stores whose workspace is now this folder or one above it, and which."""
    places = list(path_and_parents(directory))
    near = reader.stores_at(places)
    for store in near:
        if store.moved_to and store.moved_to in places:
            yield store, store.moved_to
    for place in places:
        yield from ((store, place) for store in _witnessed_as(reader, place))
    # It never moved, but a parent became a repository or a setting names another folder.
    yield from ((s, s.path) for s in near if s.reason == Reason.PRESENT and s.path)


def _witnessed_as(reader: Reader, place: str) -> Iterator[Store]:
    """The stores whose workspace is this very folder, after a rename that no scan has seen."""
    for store_id, path, birth, volume in workspaces.seen_with_inode(reader, os.stat(place).st_ino):
        is_still_there = os.path.realpath(path) == path and is_same_file(
            path, place
        )  # a bind mount
        if not is_still_there and birth is not None and birth == system.birth_time(place):
            from ..disk.view import Disk

            store = reader.store(store_id)
            if store and Disk().site(place).volume == volume:
                yield store
