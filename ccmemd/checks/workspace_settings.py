"""The settings files that decide where memory goes, for every folder where sessions start."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import settings, settings_file
from ..claude.settings_file import DIRECTORY_KEY, SettingsFile
from ..disk.view import Disk
from ..index.read.reader import Reader

_LAUNCHES = "SELECT r.path, directory FROM launches JOIN roots r ON r.id = root_id WHERE active"
_WORKSPACES = "SELECT root, path FROM v_stores WHERE status = 'EXISTING' AND path IS NOT NULL"


class Layer(NamedTuple):
    root: str
    workspace: str | None  # None for the user's own settings
    file: SettingsFile
    is_overridden: bool = False  # a stronger file has an autoMemoryDirectory


def layers(reader: Reader, disk: Disk, more_starts: list[tuple[str, str]]) -> list[Layer]:
    """Each file that is faulty or names a folder, once. A workspace need not have a store."""
    found: dict[str, Layer] = {}
    roots = [root.path for root in reader.roots() if not root.remote]
    workspaces = set(reader.rows(_WORKSPACES))
    starts = sorted(workspaces.union(reader.rows(_LAUNCHES))) + more_starts
    for root, directory in [*((root, None) for root in roots), *starts]:
        if root in roots:
            is_top = (root, directory) in workspaces
            with contextlib.suppress(OSError):
                for real, layer in disk.ask(directory or root, _read, root, directory, is_top):
                    found.setdefault(real, layer)
    return list(found.values())


def _read(root: str, directory: str | None, is_top: bool) -> list[tuple[str, Layer]]:
    if directory is None:
        return list(_present(root, True, [f"{root}/settings.json"]))
    # Nearly every workspace ends here. A subfolder may take settings from its repository.
    if not os.access(f"{directory}/.claude" if is_top else directory, os.F_OK):
        return []
    files = settings.own_files(directory) if is_top else settings.workspace_files(directory)
    return list(
        _present(
            root, False, [file for file in files if os.access(file, os.F_OK, follow_symlinks=False)]
        )
    )


def _present(root: str, is_users: bool, files: list[str]) -> Iterator[tuple[str, Layer]]:
    is_overridden = False
    for file in map(settings_file.read, files):
        if file.fault or DIRECTORY_KEY in file.values:
            workspace = None if is_users else os.path.dirname(os.path.dirname(file.path))
            yield os.path.realpath(file.path), Layer(root, workspace, file, is_overridden)
            is_overridden |= file.values.get(DIRECTORY_KEY) is not None
