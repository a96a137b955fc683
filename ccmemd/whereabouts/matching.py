"""Whether a folder is a lost workspace, and which of several is. Nothing here touches the disk."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from ..text.display import count, named
from .clues import Clue, Sort

# How many telling clues a folder needs, and what share of the telling files. Any pair will do.
_NEEDED_IF_NAMED = [(1, 0.5), (3, 0.3)]
_NEEDED_IF_RENAMED = [(2, 1.0), (3, 0.6), (5, 0.5)]
_LEAST_SIBLINGS = 2
_CLEAR_LEAD = 2  # clues
_BACKUP = re.compile(r"(?i)(?<![a-z])(?:back-?ups?|bak|copy|old|orig|snapshots?)(?![a-z])")


class FolderMatch(NamedTuple):
    """How one folder fits one store. A telling clue is one that few folders fit."""

    folder: str
    found: frozenset[Clue]
    missing: int  # telling files; a branch that is not there has usually been merged
    has_name: bool
    has_stock_files: bool  # most of the mentioned files that are not telling
    is_clone: bool  # by its git identity it is the project that was witnessed
    is_shown_there: bool  # its dev container shows it at the workspace's path
    siblings: int = 0  # other workspaces that made the same move

    @property
    def has_named_remote(self) -> bool:
        return any(clue.sort is Sort.REMOTE for clue in self.found)

    @property
    def lacks_the_files(self) -> bool:
        """Whether it has none of the telling files. A single one may simply have been deleted."""
        return self.missing > 1 and not any(clue.is_about_a_file for clue in self.found)

    @property
    def is_convincing(self) -> bool:
        if self.is_clone:
            return True
        if (self.has_named_remote or self.is_shown_there) and not self.lacks_the_files:
            return True
        if self.siblings >= _LEAST_SIBLINGS and (self.found or self.missing <= 1):
            return bool(self.found) or self.has_stock_files
        share = len(self.found) / max(1, len(self.found) + self.missing)
        needed = _NEEDED_IF_NAMED if self.has_name else _NEEDED_IF_RENAMED
        return any(len(self.found) >= least and share >= part for least, part in needed)

    def in_words(self) -> str:
        """The evidence as one sentence."""
        files = sorted(clue.text for clue in self.found if clue.is_about_a_file)
        branches = sorted(clue.text for clue in self.found if clue.sort is Sort.BRANCH)
        signs = []
        if self.is_clone:
            signs.append("the same git repository")
        elif self.has_named_remote:
            signs.append("the git remote that the notes name")
        if self.has_name:
            signs.append("the same name")
        if self.is_shown_there:
            signs.append("a dev container that shows it at that path")
        if files:
            signs.append(f"{count(len(files), 'mentioned file')} ({named(files, 2)})")
        if branches:
            signs.append(f"the branch {named(branches, 1)}")
        if self.siblings:
            signs.append(f"{count(self.siblings, 'neighbour')} that moved the same way")
        return f"It has {', '.join(signs)}."


def is_backup(folder: str, store_name: str) -> bool:
    """Whether a folder's path has a word such as `backup` that the old path did not have."""
    old = {word.lower() for word in _BACKUP.findall(store_name)}
    return any(word.lower() not in old for word in _BACKUP.findall(folder))


def best(matches: list[FolderMatch], repository_of: Callable[[str], str]) -> list[FolderMatch]:
    """Of convincing matches, the one that stands out, or else all that are in the running."""

    def main_checkouts_first(match: FolderMatch) -> tuple[bool, int]:
        return repository_of(match.folder) != match.folder, -len(match.found)

    by_repository: dict[str, FolderMatch] = {}
    # Subfolders and worktrees load their repository's store, so they are no rivals to it.
    for match in sorted(matches, key=main_checkouts_first):
        by_repository.setdefault(repository_of(match.folder), match)
    rivals = sorted(by_repository.values(), key=lambda match: (-len(match.found), match.folder))
    winners = [
        match for match in rivals if all(match is other or _beats(match, other) for other in rivals)
    ]
    return winners if len(winners) == 1 else rivals


def _beats(match: FolderMatch, other: FolderMatch) -> bool:
    if match.is_clone != other.is_clone:
        return match.is_clone
    if (match.siblings >= _LEAST_SIBLINGS) != (other.siblings >= _LEAST_SIBLINGS):
        return match.siblings > other.siblings
    if len(match.found - other.found) >= _CLEAR_LEAD + len(other.found - match.found):
        return True
    # People name a second copy after the first: shop, shop-experiment.
    is_derived = os.path.basename(other.folder).startswith(os.path.basename(match.folder))
    return match.has_name and not other.has_name and is_derived
