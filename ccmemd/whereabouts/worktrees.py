"""Telling that a lost workspace was a git worktree, and whose."""

import os
import re
from typing import NamedTuple

from ..claude import repository
from ..claude.names import encode, flatten
from ..disk.view import Disk
from ..index.read import Reader, Store, former_workspaces
from .clues import Sort
from .comparison import FolderComparison

_INSIDE = re.compile(r"-(?:-claude-|-)?worktrees-.+")  # .claude/worktrees/x, .worktrees/x


class MainCheckout(NamedTuple):
    path: str
    why: str


def main_checkouts(
    reader: Reader, disk: Disk, lost: list[Store], comparison: FolderComparison
) -> dict[int, MainCheckout]:
    """By store id, the main checkout of each lost worktree, where that is still there."""
    repositories = _Repositories(reader, disk, comparison.search.checkouts)
    found = {}
    for store in lost:
        main = repositories.main_checkout_of(store) or _named_after_a_branch(store, comparison)
        if main:
            found[store.id] = main
    return found


class _Repositories:
    """The checkouts that the search found or the index knows, and the worktrees that they had."""

    def __init__(self, reader: Reader, disk: Disk, searched: set[str]) -> None:
        self._disk = disk
        self._witnessed = former_workspaces.main_checkouts(reader)
        self._moved: dict[str, str] = {}
        checkouts = set(searched)
        for store in reader.stores():
            if store.path and store.moved_to:
                self._moved[store.path] = store.moved_to
            if store.exists and store.path and self._exists(f"{store.path}/.git"):
                checkouts.add(store.path)
        self._by_listed_worktree = {
            encode(path): main for main in checkouts for path in repository.worktrees_of(main)
        }
        self._by_spelling = {flatten(path): path for path in checkouts}
        for old, new in self._moved.items():
            if new in checkouts:
                self._by_spelling[flatten(old)] = new

    def main_checkout_of(self, store: Store) -> MainCheckout | None:
        seen = self._witnessed.get(store.workspace or "", "")
        main = self._moved.get(seen, seen)
        if main and self._exists(f"{main}/"):
            return MainCheckout(main, "ccmemd saw it as a worktree of that repository.")
        if store.name in self._by_listed_worktree:
            main = self._by_listed_worktree[store.name]
            return MainCheckout(main, "That repository still lists it as a worktree.")
        inside = _INSIDE.search(store.name)
        if inside and store.name[: inside.start()] in self._by_spelling:
            main = self._by_spelling[store.name[: inside.start()]]
            return MainCheckout(main, "It lay in that repository's folder of worktrees.")
        return None

    def _exists(self, path: str) -> bool:
        return not self._disk.risky_mount(path) and os.path.exists(path)


def _named_after_a_branch(store: Store, comparison: FolderComparison) -> MainCheckout | None:
    """The repository beside a workspace that `git worktree add ../shop-vat vat` would have made."""
    clues = comparison.clues[store.id]
    branches = [f"-{flatten(clue.text)}" for clue in clues if clue.sort is Sort.BRANCH]
    for match in comparison.matches[store.id]:
        ending = store.name.removeprefix(flatten(match.folder) + "-")
        is_beside = ending != store.name and match.folder in comparison.search.checkouts
        if is_beside and match.found and any(name.endswith(f"-{ending}") for name in branches):
            why = "It was named after that repository and a branch, and mentions its files."
            return MainCheckout(match.folder, why)
    return None
