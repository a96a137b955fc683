"""Which folders are worth watching, and which stores an event at a path bears on."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from ccmemd.claude.files import list_folders
from ccmemd.claude.kinds import Kind
from ccmemd.claude.names import encode
from ccmemd.disk.view import Disk
from ccmemd.index.read import Reader
from ccmemd.index.read.watching import (
    FOLDERS_WITHOUT_NOTES,
    Watched,
    known_only_by_name,
    watched_stores,
)
from ccmemd.index.scan.roots import Root
from ccmemd.locations import path_and_parents

from .inbox import Target

_ROOT_STORES = ("agent-memory", "memory", "team-memory")
_MOST_WITHOUT_NOTES = 100  # folders; the others are left to the rescans


@dataclass
class WatchTargets:
    """The folders to watch. It never changes, so the watcher's threads read it without a lock."""

    projects: dict[str, str] = field(default_factory=dict)  # real `projects` folder: its root
    roots: dict[str, str] = field(default_factory=dict)  # real root: the root as enrolled
    above_roots: set[str] = field(default_factory=set)
    trees: dict[str, list[Target]] = field(default_factory=dict)  # stores that lie elsewhere
    # By path, the stores whose verdict can change if it comes or goes.
    dependents: dict[str, list[Target]] = field(default_factory=dict)
    # Projects whose verdict waits for a transcript: the client may write a note first.
    unproven: set[tuple[str, str]] = field(default_factory=set)
    with_a_store: set[tuple[str, str]] = field(default_factory=set)  # root and project

    def parents(self) -> set[str]:
        return {os.path.dirname(path) for path in (*self.above_roots, *self.dependents)}

    def add_dependent(self, paths: Iterable[str], target: Target) -> None:
        """Record that a store depends on these paths, and so on every folder above them."""
        for folder in {above for path in paths for above in path_and_parents(path)}:
            self.dependents.setdefault(folder, []).append(target)

    def add_tree(self, folder: str, target: Target) -> None:
        self.trees.setdefault(folder, []).append(target)
        self.add_dependent([folder], target)


def find_targets(roots: list[Root]) -> WatchTargets:
    targets = WatchTargets()
    disk = Disk()
    with Reader() as reader:
        stores = watched_stores(reader)
        unproven = known_only_by_name(reader)
        without_notes = list(reader.mark(FOLDERS_WITHOUT_NOTES) or ())[:_MOST_WITHOUT_NOTES]
    for root in roots:
        projects = _real(disk, f"{root.path}/projects")
        targets.projects[projects] = root.path
        targets.roots[root.real_path] = root.path
        for path in (f"{root.path}/projects", f"{root.real_path}/projects", projects):
            targets.above_roots.update(path_and_parents(path))
        for name in _ROOT_STORES:
            targets.add_tree(_real(disk, f"{root.real_path}/{name}"), root.path)
        targets.unproven |= {(root.path, name) for root_id, name in unproven if root_id == root.id}
        own_stores = [store for store in stores if store.root_id == root.id]
        _add_stores(targets, disk, root, projects, own_stores)
        targets.with_a_store |= {(root.path, store.name) for store in own_stores if store.concerns}
        for folder in without_notes:
            targets.add_dependent([folder], (root.path, encode(folder)))
    return targets


def _add_stores(
    targets: WatchTargets, disk: Disk, root: Root, projects: str, stores: list[Watched]
) -> None:
    """Add the paths that a root's stores depend on, and the stores that lie outside `projects`."""
    in_usual_place = set()
    for store_id, _, kind, name, real, paths in stores:
        targets.add_dependent(paths, store_id)
        if Kind(kind).traits.is_named_after_workspace and real == f"{projects}/{name}/memory":
            in_usual_place.add(name)
        elif real and real != root.real_path and not _is_inside(kind, real, projects):
            targets.add_tree(real, store_id)
    # A linked folder that is still empty is no store yet, and its first note must be seen.
    with contextlib.suppress(OSError):
        for name in set(list_folders(projects)) - in_usual_place:
            folder = f"{projects}/{name}/memory"
            real = _real(disk, folder)
            if real != folder:
                targets.add_tree(real, (root.path, name))


def _is_inside(kind: str, real: str, projects: str) -> bool:
    """Whether the events of its project folder already lead to this store."""
    return bool(Kind(kind).traits.subfolder) and real.startswith(f"{projects}/")


def _real(disk: Disk, path: str) -> str:
    with contextlib.suppress(OSError):
        return disk.resolve(path)
    return path
