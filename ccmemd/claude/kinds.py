"""The kinds of store that Claude Code keeps, and the one table of how they differ.

Code elsewhere asks for a trait, as in `store.kind.traits.has_memory_index`, so a kind needs only
its row here and its folder in `places.py`.
"""

from enum import StrEnum
from typing import NamedTuple


class Traits(NamedTuple):
    # It is what a workspace's sessions load as their own memory.
    is_main_memory: bool = False
    # It lies in a project folder, whose name tells its workspace.
    is_named_after_workspace: bool = False
    # It lies in this folder of another store, and shares that store's fate.
    subfolder: str = ""
    # It belongs to one agent, and lies in this folder of the root or of the workspace's `.claude`.
    agents_folder: str = ""
    # It lies inside its workspace, and so moves with it.
    is_in_workspace: bool = False
    # Its root holds memory alone: the settings and transcripts are in Claude Code's own root.
    has_root_of_its_own: bool = False
    has_memory_index: bool = True
    # Claude Code deletes it together with its transcript, which is no loss.
    expires: bool = False

    @property
    def is_left_by_a_move(self) -> bool:
        """Whether the store needs a relink of its own when its workspace moves."""
        return self.is_main_memory and self.is_named_after_workspace

    @property
    def is_default(self) -> bool:
        """Whether it is the plain `projects/NAME/memory` that a workspace has with no settings."""
        return self.is_left_by_a_move and not self.has_root_of_its_own

    @property
    def is_placed_by_a_setting(self) -> bool:
        """Whether `autoMemoryDirectory` says where it lies."""
        return self.is_main_memory and not self.is_named_after_workspace

    @property
    def is_default_or_custom(self) -> bool:
        """Whether it is what a session loads in Claude Code's own root, by the settings there."""
        return self.is_default or self.is_placed_by_a_setting

    @property
    def is_portable(self) -> bool:
        """Whether the store can be exported or mirrored by itself."""
        return self.is_main_memory or bool(self.agents_folder)

    def folder_in(self, memory_folder: str) -> str:
        """Where a store of this kind lies, given the folder of its workspace's main memory."""
        return f"{memory_folder}/{self.subfolder}" if self.subfolder else memory_folder


class Kind(StrEnum):
    PROJECT = "project"
    CUSTOM = "custom"
    REMOTE = "remote"
    TEAM = "team"
    AGENT_USER = "agent-user"
    AGENT_PROJECT = "agent-project"
    AGENT_LOCAL = "agent-local"
    DAILY_LOG = "daily-log"
    SESSION = "session"

    @property
    def traits(self) -> Traits:
        return _TRAITS[self]


_TRAITS = {
    Kind.PROJECT: Traits(is_main_memory=True, is_named_after_workspace=True),
    Kind.CUSTOM: Traits(is_main_memory=True),
    Kind.REMOTE: Traits(
        is_main_memory=True, is_named_after_workspace=True, has_root_of_its_own=True
    ),
    Kind.AGENT_USER: Traits(agents_folder="agent-memory"),
    Kind.AGENT_PROJECT: Traits(agents_folder="agent-memory", is_in_workspace=True),
    Kind.AGENT_LOCAL: Traits(agents_folder="agent-memory-local", is_in_workspace=True),
    # No release of Claude Code has been seen to write these three.
    Kind.TEAM: Traits(is_named_after_workspace=True, subfolder="team"),
    Kind.DAILY_LOG: Traits(has_memory_index=False),
    Kind.SESSION: Traits(has_memory_index=False, expires=True),
}

# The folder inside a store that is a store of its own, if it has a MEMORY.md.
INNER_FOLDER = Kind.TEAM.traits.subfolder
