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
    """By store id, where the main checkout is still there."""
    witnessed, stores = former_workspaces.main_checkouts(reader), reader.stores()
    moved = {store.path: store.moved_to for store in stores if store.moved_to}
    known = {store.path for store in stores if store.exists and store.path}
    checkouts = comparison.searched.checkouts | {
        path for path in known if not disk.risky_mount(path) and os.path.exists(f"{path}/.git")
    }
    listed = {encode(p): main for main in checkouts for p in repository.worktrees_of(main)}
    spelled = {flatten(path): path for path in checkouts}
    spelled |= {flatten(old): new for old, new in moved.items() if old and new in checkouts}
    found = {}
    for store in lost:
        main = witnessed.get(store.path or "")
        main = moved.get(main) or main
        inside = _INSIDE.search(store.name)
        if main and not disk.risky_mount(main) and os.path.isdir(main):
            found[store.id] = MainCheckout(main, "ccmemd saw it as a worktree of that repository.")
        elif main := listed.get(store.name):
            found[store.id] = MainCheckout(main, "That repository still lists it as a worktree.")
        elif inside and (main := spelled.get(store.name[: inside.start()])):
            found[store.id] = MainCheckout(main, "It lay in that repository's folder of worktrees.")
        elif main := _named_after_a_branch(store, comparison):
            why = "It was named after that repository and a branch, and mentions its files."
            found[store.id] = MainCheckout(main, why)
    return found


def _named_after_a_branch(store: Store, comparison: FolderComparison) -> str | None:
    """As `git worktree add ../shop-refunds refunds` leaves it."""
    branches = [flatten(c.text) for c in comparison.clues[store.id] if c.sort is Sort.BRANCH]
    for match in comparison.matches[store.id]:
        rest = store.name.removeprefix(flatten(match.folder) + "-")
        is_beside = rest != store.name and match.folder in comparison.searched.checkouts
        if is_beside and match.found and any(f"-{b}".endswith(f"-{rest}") for b in branches):
            return match.folder
    return None
