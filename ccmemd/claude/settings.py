"""Claude Code's settings, as far as they decide where memory goes."""

import os
from collections.abc import Iterator
from typing import Any

from ..locations import remote_root
from . import settings_file
from .names import as_path, encode
from .repository import workspace_of
from .settings_file import DIRECTORY_KEY, SettingsFile

_NAME_VARIABLE = "CLAUDE_CODE_PROJECT_DIR_NAME"
_LOCAL = ".claude/settings.local.json"
_SHARED = ".claude/settings.json"
_OFF_VARIABLE = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
_NO_INSTRUCTIONS_VARIABLE = "CLAUDE_CODE_DISABLE_CLAUDE_MDS"
_TRUE = ("1", "true", "yes", "on")
_FALSE = ("0", "false", "no", "off")


def memory_folder(root: str, directory: str) -> str:
    """The store that a session started in `directory` loads and writes."""
    return _custom_folder(_files(root, directory)) or os.path.join(
        root, "projects", encode(workspace_of(directory)), "memory"
    )


def memory_folder_in_this_shell(root: str, directory: str) -> str:
    """Like `memory_folder`, but obeying the variables that a host sets for this session alone."""
    # The client takes a name only together with a root.
    name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get(_NAME_VARIABLE)
    return _custom_folder(_files(root, directory)) or os.path.join(
        remote_root() or root, "projects", name or encode(workspace_of(directory)), "memory"
    )


def transcript_folder(root: str, directory: str) -> str:
    return os.path.join(root, "projects", encode(os.path.realpath(directory)))


def users_custom_folder(root: str) -> str | None:
    return _custom_folder([os.path.join(root, "settings.json")])


def own_custom_folder(directory: str) -> str | None:
    """The store that the settings in this very folder's `.claude` name, if they name one."""
    if not os.path.lexists(f"{directory}/.claude"):  # it is asked of every workspace
        return None
    return _custom_folder(own_files(directory))


def own_files(directory: str) -> list[str]:
    """The settings files in this very folder's `.claude`, strongest first."""
    return [os.path.join(directory, name) for name in (_LOCAL, _SHARED)]


def switched_off_by(root: str, directory: str) -> str | None:
    """The settings file or the variable that keeps a workspace's MEMORY.md from loading."""
    layers = list(_read(_files(root, directory)))
    value, source = _variable(_OFF_VARIABLE, layers)
    if value in _TRUE:
        return source
    is_forced_on = value in _FALSE
    for file, settings in layers:
        enabled = settings.get("autoMemoryEnabled")
        if enabled is False and not is_forced_on:
            return file
        if enabled is True:
            break
    value, source = _variable(_NO_INSTRUCTIONS_VARIABLE, layers)
    return source if value in _TRUE else None


def instruction_excludes(root: str, directory: str) -> list[str]:
    """Patterns for the instruction files that are not to be loaded."""
    patterns: list[str] = []
    for _, settings in _read(_files(root, directory)):
        listed = settings.get("claudeMdExcludes")
        if isinstance(listed, list):
            patterns += map(str, listed)
    return patterns


def names_refused_folder(file: SettingsFile) -> bool:
    """Whether the file names a store that the client refuses. An empty value means the default."""
    value = file.values.get(DIRECTORY_KEY)
    return bool(value) and accepted_folder(str(value)) is None


def is_partly_ignored(root: str, directory: str) -> bool:
    """Whether the client drops a settings file here, or the folder that one names."""
    for file in map(settings_file.read, _files(root, directory)):
        if file.fault or DIRECTORY_KEY in file.values:
            return bool(file.fault) or names_refused_folder(file)
    return False


def _variable(name: str, layers: list[tuple[str, dict[str, Any]]]) -> tuple[str, str]:
    """A variable's value in lower case, and where it is set. `env` in settings beats the shell."""
    for file, settings in layers:
        variables = settings.get("env")
        if isinstance(variables, dict) and name in variables:
            return str(variables[name]).strip().lower(), file
    return os.environ.get(name, "").strip().lower(), f"${name}"


def _custom_folder(files: list[str]) -> str | None:
    """The strongest `autoMemoryDirectory`. If the client refuses that, it tries no other."""
    values = (settings.get(DIRECTORY_KEY) for _, settings in _read(files))
    return accepted_folder(next((value for value in values if isinstance(value, str)), ""))


def accepted_folder(value: str) -> str | None:
    """The folder that an `autoMemoryDirectory` names, unless the client refuses it."""
    if value.startswith("~/"):
        if os.path.normpath(value[2:].lstrip("/")).split("/")[0] in (".", ".."):
            return None
        value = os.path.expanduser("~") + value[1:]
    folder = as_path(value)
    return None if folder == "/" else folder


def workspace_files(directory: str) -> list[str]:
    """The project settings that apply in a folder, strongest first.

    Only local settings reach a repository's subfolders and worktrees.
    """
    directory = os.path.realpath(directory)
    files = ((workspace_of(directory), _LOCAL), (directory, _LOCAL), (directory, _SHARED))
    return [os.path.join(*file) for file in dict.fromkeys(files)]


def _files(root: str, directory: str) -> list[str]:
    return [*workspace_files(directory), os.path.join(root, "settings.json")]


def _read(files: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((file, settings_file.read(file).values) for file in files)
