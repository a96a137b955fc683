"""What `--here` means: the sessions and stores that belong to a folder."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..claude.repository import checkout_of, workspace_of, worktrees_of
from ..index.read import Reader, Store
from ..locations import absolute, home, is_within, path_and_parents
from .lineage import Lineage
from .loaded import loaded_in


class Here(NamedTuple):
    folders: set[str]  # each with everything below it
    above: set[str]  # each by itself
    store_ids: set[int]  # loaded here, wherever they lie

    def has_directory(self, directory: str) -> bool:
        # A recorded path is not resolved: it may lie on a mount that hangs.
        return directory in self.above or any(is_within(directory, one) for one in self.folders)

    def has_store(self, store: Store) -> bool:
        paths = filter(None, (store.moved_to, store.workspace))
        return store.id in self.store_ids or any(map(self.has_directory, paths))


def here_at(folder: str, reader: Reader | None) -> Here:
    """The folder, also without links, and the same one in other worktrees and at earlier paths."""
    real = os.path.realpath(folder)
    # Every project lies below these, so a session there says nothing about this one.
    too_wide = {*path_and_parents(home()), *path_and_parents(absolute("~"))}
    twins = list(_in_other_worktrees(real, too_wide))
    store = loaded_in(reader, real).store if reader else None
    loaded = []
    if reader and store:
        loaded = [*Lineage(reader).members(store), *reader.team_of(store)]
        twins += _at_earlier_paths(real, store, loaded, too_wide)
    above = {*path_and_parents(folder), *path_and_parents(real)}
    for twin in twins:
        above.update(
            path for path in path_and_parents(twin.folder) if is_within(path, twin.workspace)
        )
    folders = {folder, real, *(twin.folder for twin in twins)}
    return Here(folders, above - too_wide, {one.id for one in loaded})


class _Twin(NamedTuple):
    """The same folder of the project, in another of its workspaces."""

    workspace: str
    folder: str


def _in_other_worktrees(folder: str, too_wide: set[str]) -> Iterator[_Twin]:
    checkout = checkout_of(folder)
    if checkout and checkout not in too_wide:
        main = workspace_of(folder)
        for worktree in {main, *worktrees_of(main)} - too_wide:
            yield _Twin(worktree, worktree + folder.removeprefix(checkout))


def _at_earlier_paths(
    folder: str, live: Store, stores: list[Store], too_wide: set[str]
) -> Iterator[_Twin]:
    inner = folder.removeprefix(live.path) if live.path and is_within(folder, live.path) else ""
    for earlier in {store.workspace for store in stores if store.workspace} - too_wide:
        if earlier != live.path and not is_within(folder, earlier):
            yield _Twin(earlier, earlier + inner)
