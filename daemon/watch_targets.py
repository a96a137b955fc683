"""Which folders are worth watching, and which stores an event at a path bears on."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from ccmemd.claude.files import list_folders
from ccmemd.claude.kinds import Kind
from ccmemd.disk.view import Disk
from ccmemd.index.read import Reader
from ccmemd.index.read.watching import known_only_by_name, watched_stores
from ccmemd.index.scan.roots import Root
from ccmemd.locations import lineage

from .inbox import Target

_ROOT_STORES = ("agent-memory", "memory", "team-memory")


@dataclass
class WatchTargets:
    """Never changed once made, so the watcher's threads read it without a lock."""

    projects: dict[str, str] = field(default_factory=dict)  # real `projects` folder: its root
    roots: dict[str, str] = field(default_factory=dict)  # real root: the root as enrolled
    above_roots: set[str] = field(default_factory=set)
    trees: dict[str, list[Target]] = field(default_factory=dict)  # stores that lie elsewhere
    # Every path whose coming or going can change a verdict, and every folder above one.
    concerns: dict[str, list[Target]] = field(default_factory=dict)
    # Projects whose verdict waits for a transcript: the client may write a note first.
    unproven: set[tuple[str, str]] = field(default_factory=set)

    def parents(self) -> set[str]:
        return {os.path.dirname(path) for path in (*self.above_roots, *self.concerns)}

    def add_concerns(self, paths: Iterable[str], target: Target) -> None:
        for folder in {above for path in paths for above in lineage(path)}:
            self.concerns.setdefault(folder, []).append(target)

    def add_tree(self, folder: str, target: Target) -> None:
        self.trees.setdefault(folder, []).append(target)
        self.add_concerns([folder], target)


def find_targets(roots: list[Root]) -> WatchTargets:
    targets, disk = WatchTargets(), Disk()
    with Reader() as reader:
        rows, unproven = watched_stores(reader), known_only_by_name(reader)
    for root in roots:
        projects = _real(disk, f"{root.path}/projects")
        targets.projects[projects] = targets.roots[root.real_path] = root.path
        for path in (f"{root.path}/projects", f"{root.real_path}/projects", projects):
            targets.above_roots.update(lineage(path))
        for name in _ROOT_STORES:
            targets.add_tree(_real(disk, f"{root.real_path}/{name}"), root.path)
        targets.unproven |= {(root.path, name) for root_id, name in unproven if root_id == root.id}
        plain = set()
        for store, root_id, kind, name, real, concerns in rows:
            if root_id != root.id:
                continue
            targets.add_concerns(concerns, store)
            if Kind(kind).traits.is_named_after_workspace and real == f"{projects}/{name}/memory":
                plain.add(name)
            elif real and real != root.real_path and not _is_inside(kind, real, projects):
                targets.add_tree(real, store)
        # A linked folder that is still empty is no store yet, and its first note must be seen.
        with contextlib.suppress(OSError):
            for name in set(list_folders(projects)) - plain:
                if (real := _real(disk, folder := f"{projects}/{name}/memory")) != folder:
                    targets.add_tree(real, (root.path, name))
    return targets


def _is_inside(kind: str, real: str, projects: str) -> bool:
    """Whether the events of its project folder already lead to this store."""
    return bool(Kind(kind).traits.subfolder) and real.startswith(f"{projects}/")


def _real(disk: Disk, path: str) -> str:
    with contextlib.suppress(OSError):
        return disk.resolve(path)
    return path
