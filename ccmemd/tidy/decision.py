"""A concern that needs a decision, its group, and those of its remedies that `tidy` can apply."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from ..attention.concern import Concern
from ..index.read import Store
from ..text.remedy import Remedy


class Group(StrEnum):
    """The groups, in the order in which they are gone through."""

    MOVED = "moved"  # proved by the folder's identity
    PROBABLY_MOVED = "probably-moved"
    WORKTREE = "worktree"
    GONE = "gone"
    UNRESOLVED = "unresolved"
    FIXABLE = "fixable"
    OTHER = "other"  # listed with its command, and never asked about


class Action(Enum):
    RELINK = auto()
    RESOLVE_AT = auto()
    RESOLVE_GONE = auto()
    PIN = auto()
    FIX = auto()


class Offer(NamedTuple):
    """A remedy that can be accepted inside `tidy`."""

    store: Store
    action: Action
    to: str | None = None


class Decision(NamedTuple):
    group: Group
    store: Store
    concern: Concern
    why: str
    proposed_remedy: Remedy | None  # None if there is a choice that only a person can make

    @property
    def proposed(self) -> Offer | None:
        return self.offer_for(self.proposed_remedy) if self.proposed_remedy else None

    @property
    def offers(self) -> list[Offer]:
        offers = map(self.offer_for, self.concern.remedies)
        return [offer for offer in offers if offer]

    def offer_for(self, remedy: Remedy) -> Offer | None:
        """The offer that does what a remedy's command does, or None if `tidy` cannot do it."""
        if self.group is Group.OTHER:
            return None
        match remedy.arguments:
            case ("relink", _):
                return Offer(self.store, Action.RELINK, self.store.moved_to)
            case ("relink", _, "--to", folder):
                return Offer(self.store, Action.RELINK, folder)
            case ("resolve", _, "--at", folder):
                return Offer(self.store, Action.RESOLVE_AT, folder)
            case ("resolve", _, "--gone"):
                return Offer(self.store, Action.RESOLVE_GONE)
            case ("pin", _):
                return Offer(self.store, Action.PIN)
            case ("check", _, "--fix"):
                return Offer(self.store, Action.FIX)
        return None

    def as_json(self) -> dict[str, object]:
        return {
            "group": self.group,
            "store": self.store.name,
            "path": self.store.workspace,
            "to": self.proposed.to if self.proposed else None,
            "why": self.why,
            "command": self.proposed_remedy.command if self.proposed_remedy else None,
        }
