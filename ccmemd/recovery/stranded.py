"""Whether a folder's memory was left behind. A starting session waits, so this never scans."""

import os
from collections.abc import Iterator

from .. import system
from ..claude.settings import memory_folder, memory_folder_in_this_shell
from ..index.reader import Reader
from ..index.records import Store
from ..locations import default_root, lineage
from ..words import count, printable, shell_word, short_path

_WAITING = """kind IN ('project', 'remote') AND status != 'REMOVED' AND note_count
    AND relinked_to IS NULL AND NOT pinned"""


def reminder(reader: Reader, directory: str) -> str | None:
    """One line with the command that brings the notes here."""
    directory = os.path.realpath(directory)
    in_use = os.path.realpath(memory_folder_in_this_shell(default_root(), directory))
    found = _stores_of(reader, directory)
    for store, place in sorted(found, key=lambda pair: -(pair[0].modified_at or 0)):
        # Only if a relink would put the notes where this session looks.
        if (
            store.real_folder != in_use
            and os.path.realpath(memory_folder(store.root, place)) == in_use
            and os.path.lexists(store.folder)
        ):
            to = "" if place == store.moved_to else f" --to {shell_word(place)}"
            # A remote store shares its name and its workspace with the local one.
            which = store.argument if store.kind == "project" else shell_word(store.folder)
            return printable(
                f"ccmemd: {count(store.note_count, 'note')} of this folder's memory stayed behind "
                f"at {short_path(store.workspace or store.name)}. Run: ccmemd relink {which}{to}"
            )
    return None


def _stores_of(reader: Reader, directory: str) -> Iterator[tuple[Store, str]]:
    """Stores whose workspace is now this folder or one above it, and which."""
    places = list(lineage(directory))
    marks = ", ".join("?" * len(places))
    for store in reader.stores(f"{_WAITING} AND moved_to IN ({marks})", *places):
        yield store, store.moved_to or directory
    for place in places:
        for store in _witnessed_as(reader, place):
            yield store, place
    # It never moved, but a parent became a repository or a setting names another folder.
    for store in reader.stores(f"{_WAITING} AND reason = 'present' AND path IN ({marks})", *places):
        yield store, store.path or directory


def _witnessed_as(reader: Reader, place: str) -> Iterator[Store]:
    """A rename that no scan has seen yet."""
    query = "SELECT store_id, path, birth_ns, volume FROM witnesses WHERE inode = ? AND path != ?"
    for store_id, path, birth, volume in reader.rows(query, str(os.stat(place).st_ino), place):
        is_still_there = os.path.realpath(path) == path and _is_same(path, place)  # a bind mount
        if birth is not None and birth == system.birth_time(place) and not is_still_there:
            from ..disk.view import Disk

            if Disk().site(place).volume == volume:
                yield from reader.stores(f"{_WAITING} AND id = ?", store_id)


def _is_same(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.samefile(path, other)
