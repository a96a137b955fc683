"""Sorting the concerns into the groups that `tidy` goes through."""

from typing import NamedTuple

from ..attention.concern import Concern, Severity
from ..attention.gathering import concerns, summarised
from ..attention.kinds.moved import MOVED, REPLACED, MoveCase
from ..attention.kinds.not_urgent.findings import FINDINGS
from ..attention.kinds.not_urgent.fixable import FIXABLE
from ..attention.kinds.not_urgent.missing import ORPHANED, UNRESOLVED, MissingCase
from ..attention.kinds.not_urgent.shared_store import SHARED
from ..attention.situation import Situation
from ..index.read import Reader, Store
from ..text.remedy import Remedy
from ..whereabouts.guesses import SEARCH_SECONDS, Whereabouts
from .decision import Decision, Group, Offer

_GROUP_OF_KIND = {
    MOVED: Group.PROBABLY_MOVED,
    REPLACED: Group.UNRESOLVED,
    ORPHANED: Group.GONE,
    UNRESOLVED: Group.UNRESOLVED,
    SHARED: Group.UNRESOLVED,
    FIXABLE: Group.FIXABLE,
}
# The cases that take a concern of those kinds to another group.
_GROUP_OF_CASE: dict[str, Group] = {
    MoveCase.PROVED: Group.MOVED,
    MoveCase.ONTO_ANOTHER: Group.UNRESOLVED,
    MissingCase.LIKELY: Group.PROBABLY_MOVED,
    MissingCase.WORKTREE: Group.WORKTREE,
    MissingCase.POSSIBLE: Group.UNRESOLVED,
}


class Agenda(NamedTuple):
    decisions: list[Decision]  # one for a store at most, in the order of the groups
    other_concerns: list[Concern]  # those that `tidy` only lists
    folders_searched: int
    stopped_early: bool

    def of(self, group: Group) -> list[Decision]:
        return [decision for decision in self.decisions if decision.group is group]

    @property
    def proved(self) -> list[Offer]:
        """The relinks that are safe to make unasked."""
        return [decision.proposed for decision in self.of(Group.MOVED) if decision.proposed]

    @property
    def listed(self) -> list[Concern]:
        """The other concerns, with a summary in place of many that are alike."""
        return summarised(self.other_concerns)

    def rows(self) -> list[Decision]:
        """The rows of the JSON: the decisions, and then what else has gone wrong in a store."""
        rows = list(self.decisions)
        for concern in self.other_concerns:
            is_trouble = concern.kind.severity is not Severity.ADVICE and concern.kind != FINDINGS
            if concern.store and is_trouble:
                remedy = concern.best_command
                rows.append(Decision(Group.OTHER, concern.store, concern, concern.message, remedy))
        return rows


def draw_up(reader: Reader, seconds: float = SEARCH_SECONDS) -> Agenda:
    """The agenda for the whole home. `seconds` bounds the search for workspaces."""
    whereabouts = Whereabouts(reader, seconds)
    situation = Situation(reader, whereabouts=whereabouts, with_fixes=True)
    decisions = []
    others = []
    for concern in concerns(situation, lambda kind: not kind.is_routine):
        if concern.store and concern.kind in _GROUP_OF_KIND:
            decisions.append(_decision(concern.store, concern))
        else:
            others.append(concern)
    decisions.sort(key=lambda decision: (list(Group).index(decision.group), decision.store.label))
    return Agenda(decisions, others, whereabouts.folders_searched, whereabouts.stopped_early)


def _decision(store: Store, concern: Concern) -> Decision:
    group = _GROUP_OF_CASE.get(concern.case, _GROUP_OF_KIND[concern.kind])
    return Decision(group, store, concern, _evidence(concern, group), _proposal(concern))


def _evidence(concern: Concern, group: Group) -> str:
    """What a concern says beyond the store's name and the group's heading."""
    if concern.kind in (UNRESOLVED, SHARED):
        return f"{concern.message} {concern.why}".strip()
    if group is Group.GONE:
        return f"{concern.brief}. {concern.why}"
    return concern.why


def _proposal(concern: Concern) -> Remedy | None:
    """The best remedy, unless several folders have a like claim or none has a good one."""
    has_rivals = concern.case == MissingCase.CONTESTED and len(concern.remedies) > 1
    return None if has_rivals or concern.case == MissingCase.POSSIBLE else concern.best_command
