"""What `--here` means: the sessions and stores that belong to a folder."""

import os
from typing import NamedTuple

from ..claude.repository import checkout_of, workspace_of, worktrees_of
from ..index.read import Reader, Store
from ..locations import absolute, home, is_within, lineage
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
    folders, above = {folder, real}, {*lineage(folder), *lineage(real)}
    # Every project lies below these, so a session there says nothing about this one.
    too_wide = {*lineage(home()), *lineage(absolute("~"))}
    if (checkout := checkout_of(real)) and checkout not in too_wide:
        for worktree in {(main := workspace_of(real)), *worktrees_of(main)} - too_wide:
            folders.add(same := worktree + real.removeprefix(checkout))
            above.update(path for path in lineage(same) if is_within(path, worktree))
    store = loaded_in(reader, real).store if reader else None
    loaded = []
    if reader and store:
        loaded = [*Lineage(reader).members(store), *reader.team_of(store)]
        inner = real.removeprefix(store.path) if store.path and is_within(real, store.path) else ""
        for earlier in {one.workspace for one in loaded if one.workspace} - too_wide - {store.path}:
            if not is_within(real, earlier):
                folders.add(earlier + inner)
                above.update(path for path in lineage(earlier + inner) if is_within(path, earlier))
    return Here(folders, above - too_wide, {one.id for one in loaded})
