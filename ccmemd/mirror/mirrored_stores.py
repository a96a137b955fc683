"""Which stores the mirror has, and which `mirror add --all` takes."""

import functools
import os

from ..index.read import Reader, Store
from ..locations import home, is_within
from ..projects.exclusion import Exclusion
from ..projects.lineage import Lineage
from ..projects.project import Projects
from . import state as states


def mirrored_store_ids(reader: Reader) -> set[int]:
    """The stores that are paired, and those that will be once the mirror follows a relink."""
    if not states.exists():
        return set()
    lineage = Lineage(reader)
    folders = {pairing.folder for pairing in states.load().exchanged.values()}
    paired = [store for folder in folders for store in reader.stores_in(folder)]
    return {store.id for store in (*paired, *map(lineage.live, paired))}


def taken_by_all(reader: Reader) -> list[Store]:
    """The stores of projects and user-level agents that are in use, and not excluded."""
    excluded = Exclusion(reader).store_ids
    return [
        store
        for store in Projects(reader).counted
        if store.exists and not store.needs_relink and not is_temporary(store.workspace)
        if store.id not in excluded
        # An agent's store inside a workspace is often in that project's own git.
        if store.kind.traits.is_portable and not store.kind.traits.is_in_workspace
    ]


def is_temporary(workspace: str | None) -> bool:
    """Whether it lies in the temporary folder, other than by lying in a home that is there."""
    if not workspace:
        return False
    own = _real_home(os.environ.get("HOME", ""))
    return any(
        is_within(workspace, folder) and not (is_within(own, folder) and is_within(workspace, own))
        for folder in _temporary_folders(os.environ.get("TMPDIR", ""))
    )


@functools.cache
def _real_home(_variable: str) -> str:
    """The home folder, resolved once for each value of HOME and not once for each store."""
    return home()


@functools.cache
def _temporary_folders(chosen: str) -> list[str]:
    return [os.path.realpath(path) for path in (chosen, "/tmp", "/var/tmp") if os.path.isabs(path)]
