"""The settings files that decide where memory goes, for every folder where sessions start."""

import contextlib
import os
from typing import NamedTuple

from ..claude import settings, settings_file
from ..claude.settings_file import DIRECTORY_KEY, SettingsFile
from ..disk.view import Disk
from ..index.read import Reader
from ..index.read.checkups import live_workspaces
from ..index.read.workspaces import launches


class Layer(NamedTuple):
    """One settings file, and where it applies."""

    root: str
    workspace: str | None  # None for the user's own settings
    file: SettingsFile
    is_overridden: bool = False  # a stronger file has an autoMemoryDirectory


def layers(reader: Reader, disk: Disk, more_starts: list[tuple[str, str]]) -> list[Layer]:
    """Each file that is faulty or names a folder, once. A workspace need not have a store."""
    found: dict[str, Layer] = {}
    roots = [root.path for root in reader.roots() if not root.remote]
    workspaces = live_workspaces(reader)
    launched = {(launch.root, launch.directory) for launch in launches(reader)}
    starts = sorted(workspaces | launched) + more_starts
    for root, directory in [*((root, None) for root in roots), *starts]:
        if root in roots:
            is_top = (root, directory) in workspaces
            with contextlib.suppress(OSError):
                for real, layer in disk.ask(directory or root, _read, root, directory, is_top):
                    found.setdefault(real, layer)
    return list(found.values())


def _read(root: str, directory: str | None, is_top: bool) -> list[tuple[str, Layer]]:
    """A folder's layers, each with its real path. `is_top` tells a workspace from a subfolder."""
    if directory is None:
        files = [f"{root}/settings.json"]
    # Nearly every workspace ends here. A subfolder may take settings from its repository.
    elif not os.access(f"{directory}/.claude" if is_top else directory, os.F_OK):
        return []
    else:
        files = settings.own_files(directory) if is_top else settings.workspace_files(directory)
        files = list(filter(os.path.lexists, files))
    found = []
    is_overridden = False
    for file in map(settings_file.read, files):
        if file.fault or DIRECTORY_KEY in file.values:
            workspace = directory and os.path.dirname(os.path.dirname(file.path))
            found.append((os.path.realpath(file.path), Layer(root, workspace, file, is_overridden)))
            is_overridden |= file.values.get(DIRECTORY_KEY) is not None
    return found
