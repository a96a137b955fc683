"""Claude Code's settings, as far as they decide where memory goes."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from ..locations import absolute
from . import jsonl
from .files import read_regular
from .names import encode
from .repository import checkout_of, workspace_of
from .transcripts import as_path

REMOTE_VARIABLE = "CLAUDE_CODE_REMOTE_MEMORY_DIR"
_NAME_VARIABLE = "CLAUDE_CODE_PROJECT_DIR_NAME"
_OFF_VARIABLE = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


def memory_folder(root: str, directory: str) -> str:
    """The store that a session started in `directory` loads and writes."""
    return custom_folder(*_folders(root, directory)) or os.path.join(
        root, "projects", encode(workspace_of(directory)), "memory"
    )


def memory_folder_in_this_shell(root: str, directory: str) -> str:
    """The same, with the variables that a host sets, which say nothing of other workspaces."""
    base = os.environ.get(REMOTE_VARIABLE)
    name = os.environ.get(_NAME_VARIABLE) or encode(workspace_of(directory))
    return custom_folder(*_folders(root, directory)) or os.path.join(
        absolute(base) if base else root, "projects", name, "memory"
    )


def transcript_folder(root: str, directory: str) -> str:
    return os.path.join(root, "projects", encode(os.path.realpath(directory)))


def custom_folder(*settings_folders: str) -> str | None:
    """`autoMemoryDirectory`, from the first of these folders whose settings give a valid one."""
    for _, settings in _read(*settings_folders):
        value = settings.get("autoMemoryDirectory")
        if isinstance(value, str) and value.startswith("~/"):
            value = os.path.expanduser("~") + value[1:]
        if folder := as_path(value):
            return folder
    return None


def switched_off_by(root: str, directory: str) -> str | None:
    """The settings file or the variable that turns memory off for a workspace."""
    if _is_set(os.environ.get(_OFF_VARIABLE)):
        return f"${_OFF_VARIABLE}"
    layers = list(_read(*_folders(root, directory)))
    for file, settings in layers:
        variables = settings.get("env")
        if isinstance(variables, dict) and _is_set(variables.get(_OFF_VARIABLE)):
            return file
    for file, settings in layers:
        if isinstance(enabled := settings.get("autoMemoryEnabled"), bool):
            return None if enabled else file
    return None


def _is_set(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


def _folders(root: str, directory: str) -> list[str]:
    directory = os.path.realpath(directory)
    workspaces = dict.fromkeys([directory, checkout_of(directory) or directory])
    return [*(os.path.join(workspace, ".claude") for workspace in workspaces), root]


def _read(*folders: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Strongest first."""
    for folder in folders:
        for name in ("settings.local.json", "settings.json"):
            file = os.path.join(folder, name)
            with contextlib.suppress(OSError):
                yield file, jsonl.parse(read_regular(file, follow=True, limit=1 << 20))
