"""Which paths lie in a store: as patterns for the client, and as a test for the hook itself.

The client runs the hook only for files that match a pattern, so that other edits start no process.
Most stores are known by the shape of their path. The others are listed one by one.
"""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import locations
from ..claude.files import MEMORY_INDEX, read_or_none
from ..claude.kinds import INNER_FOLDER
from ..locations import default_root, is_within

WRITERS = ("Write", "Edit")
READER = "Read"
# In these, `*` stands for part of one name. A project's folder is its path with `-` for each `/`.
_USUAL_CUSTOM = ".claude/memory"
_ANYWHERE = ("projects/-*/memory", ".claude/agent-memory*/*", _USUAL_CUSTOM)
_IN_A_ROOT = "agent-memory/*"
_IN_A_REMOTE_ROOT = (_IN_A_ROOT, "projects/*/agent-memory-local/*", "team-memory")
_MOST_LISTED = 100  # the client tries every pattern at every tool call


class NoteInStore(NamedTuple):
    store: str
    note: str


def patterns() -> list[str]:
    """The patterns of the files for which the client runs the hook."""
    folders = [f"/**/{shape}" for shape in _ANYWHERE]
    folders += [f"{_escaped(root)}/{shape}" for root, shape in _shapes_in_roots()]
    return [_notes_below(folder) for folder in folders] + [*map(pattern_of, _listed_folders())]


def pattern_of(folder: str) -> str:
    return _notes_below(_escaped(folder))


def store_holding(path: str, directory: str) -> NoteInStore | None:
    """The store that a file lies in, for a session that was started in `directory`."""
    for store in _possible_stores(path, directory):
        note = _inside(path, store)
        if note is None:
            continue
        inner = os.path.join(store, INNER_FOLDER)
        if note.startswith(f"{INNER_FOLDER}/") and os.path.exists(f"{inner}/{MEMORY_INDEX}"):
            return NoteInStore(inner, note.partition("/")[2])
        return NoteInStore(store, note)
    return None


def is_own_store(store: str, directory: str) -> bool:
    """Whether a store is the memory of a session that was started in `directory`, or an agent's."""
    from ..claude.settings import memory_folder_in_this_shell

    directory = os.path.realpath(directory)
    if _inside(f"{store}/{MEMORY_INDEX}", memory_folder_in_this_shell(default_root(), directory)):
        return True
    if is_within(store, default_root()):
        return is_within(store, f"{default_root()}/agent-memory")
    workspace, dot_claude, _ = store.rpartition("/.claude/")
    return bool(dot_claude) and is_within(directory, os.path.realpath(workspace))


def needs_listing(folder: str) -> bool:
    """Whether a store's folder needs a pattern of its own, and may have one."""
    if _store_by_shape(f"{folder}/{MEMORY_INDEX}"):
        return False
    from ..claude.places import is_small_enough

    return is_small_enough(folder)


def remember(folders: list[str]) -> None:
    """List these stores from now on, although they may be empty, and so unknown to the index."""
    from ..disk import atomic

    kept = [folder for folder in _remembered() if folder not in folders]
    locations.make_data_folder()
    atomic.write(_remembered_file(), json.dumps([*folders, *kept][:_MOST_LISTED]).encode())


def _possible_stores(path: str, directory: str) -> Iterator[str]:
    """The folders that may be a file's store, those that are quickest to find first."""
    shaped = _store_by_shape(path)
    if shaped and not shaped.endswith(_USUAL_CUSTOM):  # the session's own may lie inside that
        yield shaped
    from ..claude.settings import memory_folder_in_this_shell

    yield memory_folder_in_this_shell(default_root(), directory)
    shaped = shaped or _store_by_shape(os.path.realpath(path))
    if shaped:
        yield shaped
    yield from _listed_folders()


def _inside(path: str, store: str) -> str | None:
    """A file's path within a store, whichever of the two is spelled through a link."""
    if not is_within(path, store):
        path = os.path.realpath(path)
        store = os.path.realpath(store)
    return path[len(store) + 1 :] if is_within(path, store) else None


def _store_by_shape(path: str) -> str | None:
    starts = [(".*", shape) for shape in _ANYWHERE]
    starts += [(re.escape(root), shape) for root, shape in _shapes_in_roots()]
    for start, shape in starts:
        found = re.match(f"{start}/{re.escape(shape)}/".replace(r"\*", "[^/]*"), path, re.DOTALL)
        if found:
            return found[0].removesuffix("/")
    return None


def _shapes_in_roots() -> list[tuple[str, str]]:
    """The shapes of the stores that are known only by the root that they lie in."""
    remote = locations.remote_root()
    shapes = [(remote, shape) for shape in _IN_A_REMOTE_ROOT] if remote else []
    if os.path.basename(default_root()) != ".claude":
        shapes.append((default_root(), _IN_A_ROOT))
    return shapes


def _listed_folders() -> list[str]:
    """The stores of no known shape: custom ones, and the folders that linked ones lead to."""
    from ..claude.settings import users_custom_folder

    users = users_custom_folder(default_root())
    folders = dict.fromkeys([*filter(None, [users]), *_remembered(), *_indexed_folders()])
    return sorted([folder for folder in folders if needs_listing(folder)][:_MOST_LISTED])


def _indexed_folders() -> list[str]:
    """The folders of the stores that the index knows of, the last written first."""
    import sqlite3

    from ..errors import Failure
    from ..index.read import Reader

    with contextlib.suppress(Failure, sqlite3.DatabaseError), Reader() as reader:
        stores = [store for store in reader.stores() if store.kind.traits.is_portable]
        stores.sort(key=lambda store: -(store.modified_at or 0))
        return [folder for store in stores for folder in (store.folder, store.notes_folder)]
    return []


def _remembered() -> list[str]:
    with contextlib.suppress(ValueError, TypeError):
        saved = json.loads(read_or_none(_remembered_file()) or b"[]")
        return [folder for folder in saved if os.path.isabs(folder)]
    return []


def _remembered_file() -> str:
    return os.path.join(locations.data_folder(), "guarded-stores.json")


def _notes_below(folder: str) -> str:
    return f"/{folder}/**/*.md"  # one slash alone would mean the project's folder


def _escaped(folder: str) -> str:
    return re.sub(r"[\[\]*?\\]", r"\\\g<0>", folder)
