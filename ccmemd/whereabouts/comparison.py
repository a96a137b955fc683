"""Comparing what lost stores tell of their workspaces with the folders on the disk."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterator

from ..claude import repository
from ..claude.names import flatten
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..locations import is_within
from ..projects import identity
from . import containers
from .clues import Clue, Sort, gather, project_folders
from .home_search import HomeSearch, HomeWalk
from .matching import FolderMatch

_MOST_HOLDERS = 3  # projects; a clue that fits more comes from a template or a convention
_MOST_COUNTED = 20


class FolderComparison:
    """Making one reads the stores' clues and looks for them among the walked folders.

    `clues` and `matches` are by store id. A folder whose git identity rules it out is no match.
    """

    def __init__(self, reader: Reader, disk: Disk, lost: list[Store], walked: HomeWalk) -> None:
        self._reader = reader
        self._disk = disk
        self._identity_of = functools.cache(identity.of_folder)
        roots = {store.root for store in lost}
        folders = {root: project_folders(reader, root) for root in roots}
        self.clues = {store.id: gather(reader, store, folders[store.root]) for store in lost}
        wanted = {clue for clues in self.clues.values() for clue in clues if not clue.is_stock}
        self.search = HomeSearch(wanted, {name for store in lost for name in _names(store)})
        self.search.run(walked)
        self._telling = {clue for clue in wanted if self._is_rare(clue)}
        self.matches = {store.id: list(self._matches(store)) for store in lost}

    def has_another_remote(self, store: Store, match: FolderMatch) -> bool:
        """Whether the notes name the project's remote, and the folder has a different one."""
        remotes = (clue.text for clue in self.clues[store.id] if clue.sort is Sort.REMOTE)
        with_host = [remote for remote in remotes if not remote.startswith("/")]
        if not with_host or match.is_clone or match.folder not in self.search.checkouts:
            return False
        there = self._identity_of(match.folder)
        named = (identity.Identity(None, None, remote) for remote in with_host)
        return all(identity.git_disagrees(one, there) for one in named)

    def _matches(self, store: Store) -> Iterator[FolderMatch]:
        clues = self.clues[store.id]
        telling = [clue for clue in clues if clue in self._telling]
        stock = [clue for clue in clues if clue.sort is Sort.PATH and clue not in self._telling]
        seen = identity.remembered(store.workspace, self._reader.claims(store.id))
        namesakes = {folder for name in _names(store) for folder in self.search.by_name[name]}
        holders = {folder for clue in telling for folder in self.search.holders[clue]}
        shown = self._shown_at[store.name] if containers.may_be_in_container(store) else set()
        for folder in sorted(namesakes | holders | shown | self._leads(store)):
            if is_within(self._disk.home, folder or "/") or flatten(folder) == store.name:
                continue
            is_clone = False
            if seen.uses_git and os.path.exists(f"{folder}/.git"):
                if identity.git_disagrees(seen, self._identity_of(folder)):
                    continue
                is_clone = identity.compare(seen, self._identity_of(folder)).is_same
            found = frozenset(clue for clue in telling if self._holds(folder, clue))
            has_name = folder in namesakes
            yield FolderMatch(
                folder,
                found,
                missing=sum(clue.is_about_a_file and clue not in found for clue in telling),
                has_name=has_name,
                has_stock_files=has_name and self._holds_half(folder, stock),
                is_clone=is_clone,
                is_shown_there=folder in shown,
            )

    def _leads(self, store: Store) -> set[str]:
        """The folders that the scan's own search found to be like an orphan's workspace."""
        leads = store.candidates if store.is_orphaned else []
        return {folder for folder in leads if not self._disk.risky_mount(folder)}

    @functools.cached_property
    def _shown_at(self) -> dict[str, set[str]]:
        """The folders that have a dev container, by the name of the store that it would use."""
        folders: dict[str, set[str]] = defaultdict(set)
        for folder in self.search.dev_containers:
            inside = containers.path_inside(folder)
            if inside:
                folders[flatten(inside)].add(folder)
        return folders

    def _holds(self, folder: str, clue: Clue) -> bool:
        if clue.sort is Sort.PATH:  # it may lie deeper than the walk went
            path = f"{folder}/{clue.text}"
            return not self._disk.risky_mount(path) and os.path.lexists(path)
        holders = self.search.holders[clue]
        if clue.sort is Sort.FILE_NAME:
            return any(is_within(holder, folder) for holder in holders)
        return folder in holders

    def _holds_half(self, folder: str, clues: list[Clue]) -> bool:
        return 2 * sum(self._holds(folder, clue) for clue in clues) >= len(clues)

    def _is_rare(self, clue: Clue) -> bool:
        holders = self.search.holders[clue]
        if len(holders) > _MOST_COUNTED:
            return False
        return len({repository.main_checkout(path) or path for path in holders}) <= _MOST_HOLDERS


def _names(store: Store) -> list[str]:
    """Whatever the workspace's own name could be. In a bare name, any hyphen may be a slash."""
    if store.workspace:
        return [flatten(os.path.basename(store.workspace))]
    return [store.name[at + 1 :] for at, letter in enumerate(store.name) if letter == "-"]
