"""A verdict: its status, its reason and the evidence behind it."""

from enum import StrEnum
from typing import NamedTuple

# How the detail of a collision ends if all of its candidates are alive.
SHARING = "workspaces share this store"


class Status(StrEnum):
    EXISTING = "EXISTING"
    ORPHANED = "ORPHANED"
    UNRESOLVED = "UNRESOLVED"
    REMOVED = "REMOVED"


class Reason(StrEnum):
    PRESENT = "present"
    REPLACED = "replaced"
    MISSING = "missing"
    MOVED = "moved"
    AMBIGUOUS = "ambiguous"
    COLLISION = "collision"
    SYMLINK = "symlink"
    NOT_A_DIRECTORY = "not-a-directory"
    UNREADABLE = "unreadable"
    OFFLINE = "offline"
    FOREIGN = "foreign"
    UNSUPPORTED_NAME = "unsupported-name"
    REMOVED = "removed"


class Evidence(StrEnum):
    """How a workspace's path is known, with the strongest kind first."""

    DECLARED = "declared"
    WITNESSED = "witnessed"
    RECORDED = "recorded"
    NAME = "name"


class Doubt(NamedTuple):
    reason: Reason
    detail: str
    at: str | None = None


class Verdict(NamedTuple):
    status: Status
    reason: Reason
    evidence: Evidence = Evidence.NAME
    path: str | None = None
    candidates: tuple[str, ...] = ()
    moved_to: str | None = None
    detail: str = ""

    @property
    def workspace(self) -> str | None:
        """The workspace's path, or the only one that it could have."""
        return self.path or (self.candidates[0] if len(self.candidates) == 1 else None)


def unresolved(
    doubt: Doubt, candidates: tuple[str, ...] = (), evidence: Evidence = Evidence.NAME
) -> Verdict:
    return Verdict(Status.UNRESOLVED, doubt.reason, evidence, None, candidates, None, doubt.detail)
