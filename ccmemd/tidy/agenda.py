"""Sorting the stores that need a decision into groups."""

from typing import NamedTuple

from ..classify.verdict import Evidence, Reason
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..projects.project import Projects
from ..relink.newcomers import moved_onto_another
from ..text.display import count, named, short_path
from ..text.times import local
from ..whereabouts.guesses import SEARCH_SECONDS, Guess, Whereabouts, live_candidates
from .agent_notes import AgentNotes
from .decision import Action, Decision, Group, Offer
from .fixable import fixable


class Agenda(NamedTuple):
    decisions: list[Decision]  # one for a store at most, in the order of the groups
    folders_searched: int
    stopped_early: bool

    def of(self, group: Group) -> list[Decision]:
        return [decision for decision in self.decisions if decision.group is group]

    @property
    def proved(self) -> list[Offer]:
        return [decision.proposed for decision in self.of(Group.MOVED) if decision.proposed]


def draw_up(reader: Reader, seconds: float = SEARCH_SECONDS) -> Agenda:
    """`seconds` bounds the search for workspaces. Nothing is changed."""
    disk = Disk()
    projects = Projects(reader)
    whereabouts = Whereabouts(reader, seconds)
    agents = AgentNotes(reader, disk)
    stores = [store for store in projects.counted if not store.pinned]
    decisions = [
        _moved(s, moved_onto_another(reader, projects.lineage, s))
        for s in stores
        if s.kind.traits.is_left_by_a_move and s.needs_relink
    ]
    lost = []
    for store in stores:
        if store.kind.traits.is_main_memory and not store.exists and not store.moved_to:
            if live := live_candidates(store, disk):
                decisions.append(_contested(store, live))
            else:
                lost.append(store)
    for store in lost:
        guess = whereabouts.of(store)
        decisions.append(_guessed(store, guess) or _not_found(store, whereabouts.last_use(store)))
    decisions = [
        one._replace(why=" ".join([one.why, *agents.fate(one, whereabouts.clues_of(one.store))]))
        for one in decisions
    ]
    decisions += fixable(reader, [s for s in stores if s.exists and not s.needs_relink])
    decisions.sort(key=lambda one: (list(Group).index(one.group), one.store.label))
    return Agenda(decisions, whereabouts.folders_searched, whereabouts.stopped_early)


def _moved(store: Store, other_project: str | None) -> Decision:
    relink = Offer(store, Action.RELINK, store.moved_to)
    if store.reason == Reason.REPLACED:
        why = "The original folder moved, and another stands at its path."
        stay = Offer(store, Action.RESOLVE_AT, store.path)
        return Decision(Group.UNRESOLVED, store, why, relink, (stay,))
    if not store.is_orphaned:
        why = "A link at its path leads there, and Claude Code follows links."
        return Decision(Group.PROBABLY_MOVED, store, why, relink)
    if other_project:
        why = f"It moved to where {short_path(other_project)} was, whose notes are still there."
        return Decision(Group.UNRESOLVED, store, why, relink)
    if store.candidates:
        why = "Several folders stood at its path in turn, and each has moved."
        rivals = tuple(Offer(store, Action.RELINK, path) for path in store.candidates)
        return Decision(Group.PROBABLY_MOVED, store, why, relink, rivals)
    return Decision(Group.MOVED, store, "It is the very folder that ccmemd saw.", relink)


def _contested(store: Store, live: list[str]) -> Decision:
    offers = tuple(Offer(store, Action.RESOLVE_AT, path) for path in live)
    if len(offers) == 1:
        return Decision(Group.UNRESOLVED, store, _doubt(store), offers[0])
    return Decision(Group.UNRESOLVED, store, _doubt(store), None, offers)


def _guessed(store: Store, guess: Guess) -> Decision | None:
    doubt = f" {_doubt(store)}" if store.reason == Reason.OFFLINE else ""
    relink = Offer(store, Action.RELINK, guess.folder)
    if guess.is_worktree:
        return Decision(Group.WORKTREE, store, guess.why, relink)
    why = guess.why + doubt
    if guess.folder:
        return Decision(Group.PROBABLY_MOVED, store, why, relink)
    if not guess.others:
        return None
    offers = [Offer(store, Action.RELINK, folder) for folder in guess.others]
    return Decision(Group.UNRESOLVED, store, why, None, (*offers, Offer(store, Action.PIN)))


def _not_found(store: Store, last_used: float) -> Decision:
    pin, gone = Offer(store, Action.PIN), Offer(store, Action.RESOLVE_GONE)
    use = f"{count(store.note_count, 'note')}, last used {local(last_used, '%Y-%m-%d')}."
    if store.is_orphaned:
        seen = {Evidence.WITNESSED: "ccmemd saw it go.", Evidence.DECLARED: "You said it is gone."}
        why = f"{use} {seen.get(store.evidence, 'ccmemd never saw it alive.')}"
        if store.candidates:
            why += f" It may live on at {named([short_path(p) for p in store.candidates], 2)}."
        offers = tuple(Offer(store, Action.RELINK, path) for path in store.candidates)
        return Decision(Group.GONE, store, why, pin, offers)
    # Whether it is gone is for a person to say of each store, so that is never the proposal.
    return Decision(Group.UNRESOLVED, store, f"{_doubt(store)} {use}", pin, (gone,))


def _doubt(store: Store) -> str:
    return f"There is doubt: {store.detail or store.reason}."
