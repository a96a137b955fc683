"""When a session last loaded each store, and what that says about its old notes."""

import contextlib
import os
from collections.abc import Sequence
from enum import StrEnum

from ..claude.names import encode
from ..claude.places import project_place
from ..index.read import Reader, Store, workspaces
from ..locations import path_and_parents
from ..text.times import DAY

STALE_AFTER = 30 * DAY
IN_USE_WITHIN = 7 * DAY


class Freshness(StrEnum):
    FRESH = "fresh"
    STALE_IN_USE = "stale-in-use"
    DORMANT = "dormant"
    STALE = "stale"  # and of a kind that sessions leave no trace of using

    @property
    def words(self) -> str:
        return "stale but in use" if self is Freshness.STALE_IN_USE else self.value


def freshness_of(store: Store, used_at: float | None, now: float) -> Freshness | None:
    if store.is_removed or store.modified_at is None:
        return None
    if now - store.modified_at < STALE_AFTER:
        return Freshness.FRESH
    if store.is_orphaned:
        return Freshness.DORMANT
    if used_at is not None and now - used_at < IN_USE_WITHIN:
        return Freshness.STALE_IN_USE
    traits = store.kind.traits
    is_use_known = traits.is_main_memory or traits.is_named_after_workspace
    return Freshness.DORMANT if is_use_known else Freshness.STALE


def last_used(reader: Reader, stores: Sequence[Store], since: float = 0) -> dict[int, float]:
    """When a session last loaded each store, by id. One in a subfolder or worktree counts."""
    from ..disk.view import Disk
    from .loaded import LoadedFolders

    disk = Disk()
    loaded = LoadedFolders(disk)
    by_folder = {store.folder: store for store in stores}
    latest: dict[str, float] = {}
    for root, directory, at in workspaces.launches(reader):
        if at < since:
            continue
        folder = None
        with contextlib.suppress(OSError):
            folder = loaded.of(root, disk.resolve(directory)) if disk.lstat(directory) else None
        folder = folder or _loaded_then(root, directory, by_folder)
        store = by_folder.get(folder)
        # A remote store has the name that the session's own would have had.
        name = os.path.basename(os.path.dirname(folder))
        for key in (folder, store.real_folder if store else None, name):
            if key:
                latest[key] = max(at, latest.get(key, 0))
    used = {}
    for store in stores:
        keys = [store.folder, store.real_folder or ""]
        if store.kind.traits.subfolder:
            keys.append(os.path.dirname(store.folder))
        elif store.kind.traits.has_root_of_its_own:
            keys.append(store.name)
        at = max(latest.get(key, 0) for key in keys)
        if at:
            used[store.id] = at
    return used


def _loaded_then(root: str, directory: str, by_folder: dict[str, Store]) -> str:
    """The store of a folder that has gone: its own, or that of a repository above it."""
    for path in path_and_parents(directory):
        folder = project_place(root, encode(path)).folder
        store = by_folder.get(folder)
        if store and (path == directory or not store.exists or os.path.exists(f"{path}/.git")):
            return folder
    return project_place(root, encode(directory)).folder
