"""What `--here` means: the sessions and stores that belong to a folder."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..claude.files import ABSENT
from ..claude.names import encode
from ..claude.repository import checkout_of, workspace_of, worktrees_of
from ..disk.view import Disk
from ..index.read import Reader, Store, former_workspaces
from ..locations import absolute, home, is_within, path_and_parents
from .departures import Departures
from .lineage import Lineage
from .loaded import loaded_in

# shop/.claude/worktrees/x, shop/.worktrees/x, shop-worktrees/x, shop.worktrees/x
_USUAL_WORKTREE = re.compile(r"(?P<main>.+?)(?:/\.claude/|/\.|[-.])worktrees/[^/]+")


class _Worktree(NamedTuple):
    folder: str
    main: str  # the path that its main checkout had


class Here(NamedTuple):
    folders: set[str]  # each with everything below it
    above: set[str]  # each by itself
    store_ids: set[int]  # loaded here, wherever they lie
    departures: Departures
    main_checkout: str | None = None  # of the repository
    store_names: frozenset[str] = frozenset()  # that its sessions loaded, now or before a move
    is_one_repository: bool = False  # a repository below the folders is another project
    removed_worktrees: tuple[_Worktree, ...] = ()

    def has_directory(self, directory: str) -> bool:
        # A recorded path is not resolved: it may lie on a mount that hangs.
        if directory in self.above or directory in self.folders:
            return True
        if not any(is_within(directory, one) for one in self.folders):
            return False
        between = itertools.takewhile(
            lambda one: one not in self.folders, path_and_parents(directory)
        )
        return not self.is_one_repository or not any(map(_is_a_checkout, between))

    def had_directory(self, directory: str, moment: float | None) -> bool:
        """Whether the folder that was at this path at that moment is here."""
        if not self.has_directory(self.departures.place_now(directory, moment)):
            return False
        mains = (one.main for one in self.removed_worktrees if is_within(directory, one.folder))
        return not self.was_a_deleted_projects(next(mains, directory), moment)

    def was_a_deleted_projects(self, directory: str, moment: float | None) -> bool:
        """Whether the path was a deleted project's then. A folder above that one still has it."""
        path = self.departures.deleted_with(directory, moment)
        if path is None:
            return False
        return not any(is_within(os.path.dirname(path), one) for one in self.folders)

    def may_have_had(self, directory: str) -> bool:
        """Whether `had_directory` could be true of this path at some moment."""
        return self.has_directory(directory) or self.departures.concern(directory)

    def has_store(self, store: Store) -> bool:
        paths = filter(None, (store.moved_to, store.workspace))
        return store.id in self.store_ids or any(map(self.has_directory, paths))


def here_at(folder: str, reader: Reader | None) -> Here:
    """The folder, also without links, and the same one in other worktrees and at earlier paths."""
    real = os.path.realpath(folder)
    # Every project lies below these, so a session there says nothing about this one.
    too_wide = {*path_and_parents(home()), *path_and_parents(absolute("~"))}
    checkout = checkout_of(real)
    main = workspace_of(real) if checkout and checkout not in too_wide else None
    store = loaded_in(reader, real).store if reader else None
    loaded = []
    twins: list[_Twin] = []
    if reader and store:
        loaded = [*Lineage(reader).members(store), *reader.team_of(store)]
        twins += _at_earlier_paths(real, store, loaded, too_wide)
    names = set()
    removed: tuple[_Worktree, ...] = ()
    if checkout and main:
        names = {encode(main), *(one.name for one in loaded)}
        worktrees = {main, *worktrees_of(main)}
        if reader:
            removed = tuple(_removed_worktrees(reader, names))
            worktrees.update(one.folder for one in removed)
        twins += [_Twin(one, one + real.removeprefix(checkout)) for one in worktrees - too_wide]
    above = {*path_and_parents(folder), *path_and_parents(real)}
    for twin in twins:
        above.update(
            path for path in path_and_parents(twin.folder) if is_within(path, twin.workspace)
        )
    folders = {folder, real, *(twin.folder for twin in twins)}
    store_ids = {one.id for one in loaded}
    return Here(
        folders,
        above - too_wide,
        store_ids,
        Departures(reader),
        main,
        frozenset(names),
        removed_worktrees=removed,
    )


class _Twin(NamedTuple):
    """The same folder of the project, in another of its workspaces."""

    workspace: str
    folder: str


def _is_a_checkout(directory: str) -> bool:
    """It lies below the folder that is asked about, so its mount is one that is in use."""
    return os.path.lexists(f"{directory}/.git")


def is_gone(directory: str) -> bool:
    """False for a folder on a mount that could hang, or that cannot be looked at."""
    if Disk().risky_mount(directory):
        return False
    try:
        os.lstat(directory)
    except OSError as error:
        return isinstance(error, ABSENT)
    return False


def _removed_worktrees(reader: Reader, store_names: set[str]) -> Iterator[_Worktree]:
    """Those that a scan saw, and the folders of sessions where tools put such worktrees."""
    for worktree, main in former_workspaces.main_checkouts(reader).items():
        if encode(main) in store_names and is_gone(worktree):
            yield _Worktree(worktree, main)
    for directory in former_workspaces.launches_among_worktrees(reader):
        usual = _USUAL_WORKTREE.match(directory)
        if usual and encode(usual["main"]) in store_names and is_gone(usual[0]):
            yield _Worktree(usual[0], usual["main"])


def _at_earlier_paths(
    folder: str, live: Store, stores: list[Store], too_wide: set[str]
) -> Iterator[_Twin]:
    inner = folder.removeprefix(live.path) if live.path and is_within(folder, live.path) else ""
    for earlier in {store.workspace for store in stores if store.workspace} - too_wide:
        if earlier != live.path and not is_within(folder, earlier):
            yield _Twin(earlier, earlier + inner)
