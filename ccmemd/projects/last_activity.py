"""When anything last happened in a project, also one that is gone: a note, session or prompt."""

import contextlib
import functools
import os

from ..claude import repository
from ..claude.names import flatten
from ..disk.view import Disk
from ..index.read import Reader, Store, authors, workspaces
from ..index.read.former_workspaces import main_checkouts
from ..locations import is_within, path_and_parents
from .lineage import Lineage


class Activity:
    """Tells the last use of many stores, from one reading of the launches."""

    def __init__(self, reader: Reader, disk: Disk) -> None:
        self._reader = reader
        self._disk = disk
        self._lineage = Lineage(reader)
        self._unread = sorted(workspaces.launches(reader), key=lambda launch: launch.at)
        self._last_launches: dict[tuple[str, str], float] = {}  # by root and workspace key
        self._removed_worktrees = main_checkouts(reader)
        self._checkout_of_parent = functools.cache(repository.checkout_of)  # many share one

    def last(self, store: Store) -> float:
        """When the project was last used, also at the place that it moved to."""
        live = self._lineage.live(store)
        restored = authors.last_arrival(self._reader, store.id, since=store.orphaned_since)
        latest = max(store.modified_at or 0, live.modified_at or 0, restored or 0)
        with contextlib.suppress(OSError):
            # From the disk, so that a guard sees a session that no scan has seen.
            project = os.path.dirname(store.folder)
            sessions = self._disk.ask(project, transcripts_in, project)
            latest = max([latest, *(at for at, _ in sessions)])
        self._read_launches_after(latest)
        names = (store.name, store.path, store.moved_to, *store.heirs_workspaces, live.path)
        launches = (self._last_launches.get((store.root, name), 0) for name in names if name)
        return max(latest, *launches)

    def _read_launches_after(self, moment: float) -> None:
        """Older launches are left unread, because finding a main checkout asks the disk."""
        while self._unread and self._unread[-1].at > moment:
            root, directory, at = self._unread.pop()
            for path in filter(None, (directory, self._main_checkout(directory))):
                for name in workspace_keys(path):
                    self._last_launches.setdefault((root, name), at)

    def _main_checkout(self, directory: str) -> str | None:
        for worktree, main in self._removed_worktrees.items():
            if is_within(directory, worktree):
                return main
        with contextlib.suppress(OSError):
            checkout = self._checkout_of(directory)
            if checkout:
                return self._disk.ask(checkout, repository.named_main_checkout, checkout)
        return None

    def _checkout_of(self, directory: str) -> str | None:
        if self._disk.risky_mount(directory):
            return self._disk.ask(directory, repository.checkout_of, directory)
        if os.path.exists(f"{directory}/.git"):
            return directory
        return self._checkout_of_parent(os.path.dirname(directory))


def workspace_keys(path: str) -> list[str]:
    """The path and the store name of each workspace that a path could lie in."""
    return [path, flatten(path), *_keys_from(path.rpartition("/")[0] or "/")]


@functools.lru_cache(maxsize=256)  # most workspaces share a few parents
def _keys_from(parent: str) -> tuple[str, ...]:
    folders = list(path_and_parents(parent))
    return (*folders, *map(flatten, folders))


def within_workspace(store: Store, path: str) -> str | None:
    """A path from the store's workspace, or None if it lies outside. The name alone can tell."""
    if store.path and is_within(path, store.path):
        return path[len(store.path) + 1 :]
    top = path[: len(store.name)]
    rest = path[len(store.name) :]
    return rest[1:] if rest[:1] in ("", "/") and flatten(top) == store.name else None


def transcripts_in(project_folder: str) -> list[tuple[float, str]]:
    """The time and the path of each transcript in a project folder."""
    found = []
    with os.scandir(project_folder) as entries:
        for entry in entries:
            if entry.name.endswith(".jsonl"):
                with contextlib.suppress(FileNotFoundError):
                    found.append((entry.stat(follow_symlinks=False).st_mtime, entry.path))
    return found
