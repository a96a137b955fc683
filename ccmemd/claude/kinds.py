"""The kinds of store that Claude Code keeps."""

from enum import StrEnum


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


# The stores that a move leaves behind. Team stores lie inside these, and agents' stores move with
# their workspace.
PROJECT_KINDS = (Kind.PROJECT, Kind.REMOTE)
# Kinds whose workspace is told by the name of a project folder.
NAMED_KINDS = (*PROJECT_KINDS, Kind.TEAM)
# Kinds that have no MEMORY.md.
LOG_KINDS = (Kind.DAILY_LOG, Kind.SESSION)
