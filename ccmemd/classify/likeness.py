"""Whether one folder is a copy of another, as after a backup was put back or a fresh clone."""

import contextlib
import itertools
import os
from collections.abc import Iterator

from ..disk import system
from ..projects import identity
from .facts import Witness
from .search import NEVER_ENTERED

_MOST_COMPARED = 200
_SHARE_ALIKE = 0.8


def is_copy_of(folder: str, original: str) -> bool:
    """Git decides where it can. Otherwise the folders' times and files do."""
    new = identity.of_folder(folder)
    old = identity.of_folder(original)
    if identity.git_disagrees(new, old):
        return False
    if identity.compare(new, old).is_same:
        return True
    # Only a copy that keeps times can have been modified before it was made.
    modified = os.lstat(folder).st_mtime_ns
    if modified == os.lstat(original).st_mtime_ns and modified < (system.birth_time(folder) or 0):
        return True
    files = list(itertools.islice(_files(original), _MOST_COMPARED))
    alike = sum(_size(f"{folder}/{file}") == _size(f"{original}/{file}") for file in files)
    return bool(files) and alike >= _SHARE_ALIKE * len(files)


def is_same_project(witness: Witness) -> bool:
    """Whether the folder that now has a witness's path is the project that was seen there."""
    before = identity.remembered(witness.path, [witness])
    return identity.compare(before, identity.of_folder(witness.path)).is_same


def _files(top: str) -> Iterator[str]:
    """The paths of the files below a folder, those nearest the top first."""
    folders = [""]
    for folder in itertools.islice(folders, _MOST_COMPARED):
        with contextlib.suppress(OSError), os.scandir(f"{top}/{folder}") as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield folder + entry.name
                elif entry.name not in NEVER_ENTERED:
                    folders.append(f"{folder}{entry.name}/")


def _size(file: str) -> int | None:
    with contextlib.suppress(OSError):
        return os.lstat(file).st_size
    return None
