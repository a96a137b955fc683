"""The files that a workspace has on disk."""

import contextlib
import itertools
import os
from collections.abc import Iterable

from .tracked_files import GENERATED

_MOST_LISTED = 20_000


class FileList:
    """Paths that are looked up by their ends, since a note spells a path from any folder."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.count = 0
        self._endings: set[str] = set()
        for path in paths:
            self.count += 1
            names = path.split("/")
            self._endings.update("/".join(names[start:]) for start in range(len(names)))

    @property
    def is_cut_short(self) -> bool:
        """Whether it has as many paths as `nearest_files` lists at most."""
        return self.count >= _MOST_LISTED

    def has_one_ending_in(self, path: str) -> bool:
        return path in self._endings


def nearest_files(workspace: str) -> list[str]:
    """The files and folders nearest a workspace's top, by their paths from there."""
    paths: list[str] = []
    folders = [workspace]
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in itertools.islice(entries, max(0, _MOST_LISTED - len(paths))):
                paths.append(entry.path[len(workspace) :].lstrip("/"))
                if entry.is_dir(follow_symlinks=False) and entry.name not in GENERATED:
                    folders.append(entry.path)
    return paths
