"""One store that needs a decision, and what can be done about it."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from ..index.read import Store
from ..text.remedy import Remedy


class Group(StrEnum):
    """In the order in which they are gone through."""

    MOVED = "moved"  # proved by the folder's identity
    PROBABLY_MOVED = "probably-moved"
    WORKTREE = "worktree"
    GONE = "gone"
    UNRESOLVED = "unresolved"
    FIXABLE = "fixable"


class Action(Enum):
    RELINK = auto()
    RESOLVE_AT = auto()
    RESOLVE_GONE = auto()
    PIN = auto()
    FIX = auto()


class Offer(NamedTuple):
    store: Store
    action: Action
    to: str | None = None

    @property
    def remedy(self) -> Remedy:
        """The command that does the same outside `tidy`."""
        store, to = self.store.selector, self.to or ""
        arguments = {
            Action.RELINK: ("relink", store, "--to", to),
            Action.RESOLVE_AT: ("resolve", store, "--at", to),
            Action.RESOLVE_GONE: ("resolve", store, "--gone"),
            Action.PIN: ("pin", store),
            Action.FIX: ("check", store, "--fix"),
        }
        return Remedy.run(*arguments[self.action])


class Decision(NamedTuple):
    group: Group
    store: Store
    why: str
    proposed: Offer | None
    alternatives: tuple[Offer, ...] = ()

    @property
    def offers(self) -> list[Offer]:
        return [*filter(None, [self.proposed]), *self.alternatives]

    def as_json(self) -> dict[str, object]:
        return {
            "group": self.group,
            "store": self.store.name,
            "path": self.store.workspace,
            "to": self.proposed and self.proposed.to,
            "why": self.why,
            "command": self.proposed and self.proposed.remedy.command,
        }
