"""Workspaces that are gone or in doubt, each with the folder that it probably is now."""

from collections.abc import Iterator
from enum import StrEnum

from ....classify.verdict import Evidence, Reason
from ....index.read import Store
from ....index.read.outbox import last_existing
from ....projects.project import ProjectState
from ....text.remedy import Remedy
from ....text.times import DAY, MINUTE, duration_words, local
from ...concern import Concern, ConcernKind, NoticeTitles, Severity, finds
from ...remedies import pinning, relinking
from ...situation import Situation

ORPHANED = ConcernKind(
    "orphaned",
    Severity.WARNING,
    "Orphaned",
    "The workspace is gone.",
    NoticeTitles("orphaned", "A memory store is orphaned", "{} memory stores are orphaned"),
)
UNRESOLVED = ConcernKind(
    "unresolved", Severity.WARNING, "Unresolved", "There is doubt, so do not delete."
)

_HOW_IT_IS_KNOWN = {
    Evidence.WITNESSED: "ccmemd saw it go.",
    Evidence.DECLARED: "You said it is gone.",
}


class MissingCase(StrEnum):
    NOT_FOUND = "not-found"  # or not looked for
    LIKELY = "likely"  # one folder fits well
    WORKTREE = "worktree"  # it was a worktree, and the main checkout is there
    POSSIBLE = "possible"  # some folders fit, but none well enough to be proposed
    CONTESTED = "contested"  # a folder that exists spells the store's name


@finds(ORPHANED)
def orphaned(situation: Situation) -> Iterator[Concern]:
    projects = situation.in_state(ProjectState.ORPHANED)
    episodes = last_existing(situation.reader) if projects else {}
    for project in sorted(projects, key=lambda one: _newest_first(one.store)):
        store = project.store
        if not store.kind.traits.is_main_memory:
            continue  # it goes with its workspace, whose own store speaks for it
        notes = situation.notes_in_words(store)
        age = max(0, situation.now - (store.orphaned_since or store.since))
        concern = Concern(
            ORPHANED,
            project,
            f"{project.label} is gone and left {notes} behind.",
            (pinning(store), *_removing(store)),
            since=store.since,
            brief=f"{notes}, {_gone_for(store, age)}",
            why=_HOW_IT_IS_KNOWN.get(store.evidence, "ccmemd never saw it alive."),
            case=MissingCase.NOT_FOUND,
            notes=situation.projects.notes_in(store),
            episode=str(episodes[store.id]),
        )
        yield _with_guess(situation, store, concern)


@finds(UNRESOLVED)
def unresolved(situation: Situation) -> Iterator[Concern]:
    for project in situation.in_state(ProjectState.UNRESOLVED):
        store = project.store
        # A store that several folders share is a concern of another kind.
        if not store.kind.traits.is_main_memory or store.sharers:
            continue
        # The user has said where it is, and nothing is left to do but plug the drive in.
        if store.reason is Reason.OFFLINE and store.evidence is Evidence.DECLARED:
            continue
        doubt = store.detail or store.reason
        gone = Remedy("If its workspace is gone for good", ("resolve", store.selector, "--gone"))
        concern = Concern(
            UNRESOLVED,
            project,
            f"There is doubt about {project.label}: {doubt}.",
            (pinning(store), gone),
            since=store.since,
            brief=f"{situation.notes_in_words(store)}, {doubt}",
            case=MissingCase.NOT_FOUND,
            notes=situation.projects.notes_in(store),
        )
        places = tuple(
            Remedy("If it belongs there", ("resolve", store.selector, "--at", folder))
            for folder in _live_candidates(situation, store)
        )
        if places:
            yield concern._replace(case=MissingCase.CONTESTED, remedies=places)
        else:
            yield _with_guess(situation, store, concern)


def _newest_first(store: Store) -> tuple[bool, float]:
    return store.orphaned_at_first_sight, -store.since


def _gone_for(store: Store, age: float) -> str:
    if not store.orphaned_at_first_sight:
        return f"gone for {duration_words(age)}" if age >= MINUTE else "just gone"
    if age < DAY:
        return "already gone when first seen"
    return f"gone for at least {duration_words(age)}"


def _removing(store: Store) -> list[Remedy]:
    if not store.kind.traits.is_default:
        return []
    return [Remedy("To print a script that removes it", ("cleanup", store.selector))]


def _live_candidates(situation: Situation, store: Store) -> list[str]:
    if not store.candidates:
        return []
    from ....whereabouts.candidates import live_candidates

    return live_candidates(store, situation.disk)


def _with_guess(situation: Situation, store: Store, concern: Concern) -> Concern:
    """The concern with what a search of the disk found, if the surface has time for one."""
    whereabouts = situation.whereabouts
    if whereabouts is None:
        return concern
    guess = whereabouts.of(store)
    hosting = tuple(
        Remedy("If a container shows that folder", ("resolve", store.selector, "--at", folder))
        for folder in guess.hosts
    )
    # Where a folder fits, nothing is offered that would give the store up.
    if guess.folder:
        case = MissingCase.WORKTREE if guess.is_worktree else MissingCase.LIKELY
        remedies = (relinking(store, guess.folder), *hosting, pinning(store))
        evidence = [guess.why]
    elif guess.others or guess.hosts:
        case = MissingCase.POSSIBLE
        relinks = (relinking(store, folder) for folder in guess.others)
        remedies = (pinning(store), *relinks, *hosting)
        evidence = [guess.why]
    else:
        case = MissingCase.NOT_FOUND
        remedies = concern.remedies
        evidence = [concern.why, f"Last used {local(whereabouts.last_use(store), '%Y-%m-%d')}."]
    why = " ".join(filter(None, evidence + whereabouts.fate_of_agent_notes(store)))
    return concern._replace(case=case, why=why, remedies=remedies)
