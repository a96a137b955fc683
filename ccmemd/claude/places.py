"""Every place where Claude Code keeps memory."""

import contextlib
import os
from typing import NamedTuple

from .files import MEMORY_INDEX, is_note_name, list_folders
from .kinds import Kind
from .names import encode
from .repository import workspace_of
from .settings import own_custom_folder, users_custom_folder

# A cloned repository can point autoMemoryDirectory at any folder, so one must look like a store.
MOST_CUSTOM_NOTES = 1000
MOST_CUSTOM_FILES = 5000
SESSION_NOTES = "sessionMemory.md"


class Place(NamedTuple):
    """Where a store is or could be."""

    root: str
    kind: Kind
    name: str
    folder: str
    project: str | None = None  # the encoded name that tells its workspace
    workspace: str | None = None  # or the workspace in which it was found


def project_place(root: str, name: str, *, remote: bool = False) -> Place:
    kind = Kind.REMOTE if remote else Kind.PROJECT
    return Place(root, kind, name, f"{root}/projects/{name}/memory", name)


def team_place(parent: Place, folder: str) -> Place:
    name = f"{parent.name}:{os.path.basename(folder)}"
    return parent._replace(kind=Kind.TEAM, name=name, folder=folder)


def session_place(root: str, project: str, session: str) -> Place:
    folder = f"{root}/projects/{project}/{session}/session-memory"
    return Place(root, Kind.SESSION, f"session:{session}", folder)


def root_places(root: str, *, remote: bool) -> list[Place]:
    """The stores that belong to no workspace."""
    places = [
        Place(root, Kind.AGENT_USER, f"agent:{agent}", f"{root}/agent-memory/{agent}")
        for agent in _folders(f"{root}/agent-memory")
    ]
    if remote:
        return [*places, Place(root, Kind.TEAM, "team-memory", f"{root}/team-memory")]
    places.append(Place(root, Kind.DAILY_LOG, "daily-logs", f"{root}/memory"))
    places.append(Place(root, Kind.SESSION, "session-notes", root))
    return places + _custom_places(root, users_custom_folder(root), None)


def workspace_places(root: str, workspace: str) -> list[Place]:
    """The stores that a workspace's own `.claude` folder holds or points at."""
    settings = f"{workspace.rstrip('/')}/.claude"
    if not os.access(settings, os.F_OK):
        return []
    scopes = {kind: kind.traits.agents_folder for kind in Kind if kind.traits.is_in_workspace}
    custom = own_custom_folder(workspace)
    owner = workspace
    if os.path.realpath(settings) == os.path.realpath(root):
        # In the home folder, the user's settings and agents are not the workspace's.
        del scopes[Kind.AGENT_PROJECT]
        custom = None if custom == users_custom_folder(root) else custom
    elif custom and own_custom_folder(workspace_of(workspace)) == custom:
        owner = workspace_of(workspace)  # committed settings are in every worktree
    places = _custom_places(root, custom, owner)
    for kind, scope in scopes.items():
        for agent in _folders(f"{settings}/{scope}"):
            folder = f"{settings}/{scope}/{agent}"
            # A link here comes with the clone too, so it earns no more trust than a setting.
            if os.path.realpath(folder) == folder or looks_like_a_store(folder):
                name = f"{kind}:{agent}:{encode(workspace)}"
                places.append(Place(root, kind, name, folder, workspace=workspace))
    return places


def looks_like_a_store(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, MEMORY_INDEX)) and is_small_enough(folder)


def is_small_enough(folder: str) -> bool:
    """Whether a folder holds no more than a store would. One that is yet to be made does."""
    notes = entries = 0
    for _, folders, names in os.walk(folder):
        notes += sum(map(is_note_name, names))
        entries += len(folders) + len(names)
        if notes > MOST_CUSTOM_NOTES or entries > MOST_CUSTOM_FILES:
            return False
    return True


def _custom_places(root: str, folder: str | None, workspace: str | None) -> list[Place]:
    if folder is None or not looks_like_a_store(folder):
        return []
    return [Place(root, Kind.CUSTOM, f"custom:{encode(folder)}", folder, workspace=workspace)]


def _folders(parent: str) -> list[str]:
    with contextlib.suppress(OSError):
        return list_folders(parent)
    return []
