"""Workspaces that are known to have moved, and whose notes wait for a relink."""

import os
from collections.abc import Iterator
from enum import StrEnum

from ...locations import is_within
from ...projects.project import Project, Projects, ProjectState
from ...text.display import count, short_path
from ...text.remedy import Remedy
from ..concern import Concern, ConcernKind, NoticeTitles, Relocation, Severity, Summary, finds
from ..remedies import relinking
from ..situation import Situation

MOVED = ConcernKind(
    "moved",
    Severity.ERROR,
    "Moved",
    "Sessions in the new folder lack these notes.",
    NoticeTitles(
        "orphaned",
        "A workspace moved without its memory",
        "{} workspaces moved without their memory",
    ),
)
REPLACED = ConcernKind(
    "replaced", Severity.ERROR, "Replaced", "Another folder has the path, and loads these notes."
)


class MoveCase(StrEnum):
    PROVED = "proved"  # by the folder's identity, and nothing speaks against a relink
    LINKED = "linked"
    RIVALS = "rivals"
    ONTO_ANOTHER = "onto-another"


@finds(MOVED)
def moved(situation: Situation) -> list[Concern]:
    if situation.folder:
        return []  # `left_behind` asks the disk, which may know better than the last scan
    projects = _with_own_store(situation.in_state(ProjectState.MOVED))
    if not projects:
        return []
    from ...index.read.outbox import last_existing

    episodes = last_existing(situation.reader)
    found = []
    for project in projects:
        concern = _with_case(situation, _move(situation, project))
        if situation.whereabouts:
            agent_notes = situation.whereabouts.fate_of_agent_notes(project.store)
            concern = concern._replace(why=" ".join([concern.why, *agent_notes]))
        if project.store.is_orphaned:
            concern = concern._replace(episode=str(episodes[project.store.id]))
        found.append(concern)
    found = _unless_half_done(situation, found)
    return _by_folder(situation, found) if situation.is_whole_home else found


@finds(REPLACED)
def replaced(situation: Situation) -> list[Concern]:
    found = []
    for project in _with_own_store(situation.in_state(ProjectState.REPLACED)):
        store = project.store
        move = _move(situation, project)
        stay = ("resolve", store.selector, "--at", store.path or "")
        message = f"{move.message} Another folder stands at the old path, and loads that memory."
        mend = move.remedies[0]
        if store.is_relinked:
            message = (
                f"Another folder now stands at {project.label}, and loads the old copies of the "
                f"notes that went to {short_path(store.moved_to or '')}."
            )
            mend = mend._replace(sentence="To take them out")
        concern = move._replace(
            kind=REPLACED,
            message=message,
            remedies=(mend, Remedy("If the new folder is the project", stay)),
            why="The original folder moved, and another stands at its path.",
            episode=f"{store.moved_to} {store.is_relinked}",
        )
        found.append(concern)
    return _unless_half_done(situation, found)


@finds(MOVED, needs_folder=True)
def left_behind(situation: Situation) -> Iterator[Concern]:
    """The memory that a session here should have, also after a move that no scan has seen."""
    from ...relink.left_behind import relinking_here, stayed_behind

    if not situation.folder or not situation.memory or not os.path.isdir(situation.folder):
        return
    for store, place in stayed_behind(situation.reader, situation.folder, situation.memory):
        old = store.workspace or store.name
        notes = situation.notes_in_words(store)
        fact = f"{notes} of this folder's memory stayed behind at {short_path(old)}"
        remedy = relinking_here(store, place)
        offer = f"Tell the user, who can bring that along with `{remedy.typed}`."
        yield Concern(
            MOVED,
            situation.projects.of(store),
            f"{fact}.",
            (remedy,),
            moved=Relocation(old, place),
            for_model=f"{fact}, and you do not have that memory. {offer}",
        )


def relinking_all(projects: Projects, moves: list[Concern]) -> Remedy | None:
    """`relink --all`, if it would settle these concerns and relink nothing else."""
    stores = {concern.store.id for concern in moves if concern.store}
    if len(stores) < 2 or stores != {store.id for store in projects.to_relink}:
        return None
    return _finishing(moves) or Remedy("To bring their notes along", ("relink", "--all"))


def _with_own_store(projects: list[Project]) -> list[Project]:
    """The projects of main memories, which speak for their teams' and agents' stores too."""
    return [project for project in projects if project.store.kind.traits.is_main_memory]


def _move(situation: Situation, project: Project) -> Concern:
    store = project.store
    destination = store.moved_to or ""
    notes = situation.notes_in_words(store)
    return Concern(
        MOVED,
        project,
        f"{project.label} moved to {short_path(destination)} and left {notes} behind.",
        (Remedy("To bring the notes along", ("relink", store.selector)),),
        since=store.since,
        brief=notes,
        notes=situation.projects.notes_in(store),
        moved=Relocation(store.workspace or store.name, destination),
    )


def _with_case(situation: Situation, concern: Concern) -> Concern:
    """The concern with how sure the move is, and the other places that it may have gone to."""
    from ...projects.occupancy import moved_onto_another

    store = concern.store
    assert store
    if not store.is_orphaned:
        why = "A link at its path leads there, and Claude Code follows links."
        return concern._replace(case=MoveCase.LINKED, why=why)
    other = moved_onto_another(situation.reader, store)
    if other:
        why = f"It moved to where {short_path(other)} was, whose notes are still there."
        return concern._replace(case=MoveCase.ONTO_ANOTHER, why=why)
    if store.candidates:
        why = "Several folders stood at its path in turn, and each has moved."
        remedies = (*concern.remedies, *(relinking(store, path) for path in store.candidates))
        return concern._replace(case=MoveCase.RIVALS, why=why, remedies=remedies)
    return concern._replace(case=MoveCase.PROVED, why="It is the very folder that ccmemd saw.")


def _unless_half_done(situation: Situation, found: list[Concern]) -> list[Concern]:
    """The same concerns, except that an interrupted relink is to be finished, not begun again."""
    if not found:
        return []
    from ...plans import journal

    operation = journal.interrupted(situation.reader)
    if operation is None:
        return found
    half_done = {relink.store_id for relink in operation.relinks}
    return [
        concern._replace(remedies=(journal.settling(operation),))
        if concern.store and concern.store.id in half_done
        else concern
        for concern in found
    ]


def _finishing(moves: list[Concern]) -> Remedy | None:
    """The remedy that finishes an interrupted relink of any of them."""
    remedies = (concern.remedies[0] for concern in moves)
    return next((remedy for remedy in remedies if remedy.arguments[0] == "undo"), None)


def _by_folder(situation: Situation, found: list[Concern]) -> list[Concern]:
    """The concerns, with those of workspaces that moved along with one folder as one summary."""
    from ...relink.folder_moves import group_moves

    by_id = {concern.store.id: concern for concern in found if concern.store}
    stores = [concern.store for concern in found if concern.store]
    grouped = []
    for move in group_moves((store, store.moved_to or "") for store in stores):
        parts = [by_id[store.id] for store in move.stores]
        remedy = relinking_all(situation.projects, parts)
        remedy = remedy or _relinking_folder(situation, parts, move.old, move.new)
        if remedy is None:
            grouped += parts
            continue
        summary = Summary(
            f"{move.in_words()}.",
            remedy,
            brief=f"{count(len(parts), 'project')}, {situation.notes_in_words(*move.stores)}",
            moved=Relocation(move.old, move.new),
        )
        grouped += [part._replace(part_of=summary) for part in parts]
    return grouped


def _relinking_folder(
    situation: Situation, moves: list[Concern], old: str, new: str
) -> Remedy | None:
    """A `relink` of the folder above them that settles these concerns, and relinks nothing else."""
    from ...relink.folder_moves import stores_below

    if len(moves) < 2:
        return None
    projects = situation.projects
    for store in projects.counted:
        if store.moved_to == old or (store.exists and store.path == old):
            return None  # the folder would name that one store
    wanted = {concern.store.id for concern in moves if concern.store}
    below = {one.id for one in projects.to_relink if is_within(one.workspace or one.name, old)}
    arguments: tuple[str, ...] = ("relink", old)
    if below != wanted:
        # Some went elsewhere. `--to` leaves those alone, unless the new folder has their names too.
        pairs, _ = stores_below(situation.reader, old, new)
        if {store.id for store, _ in pairs if not store.pinned} != wanted:
            return None
        arguments += ("--to", new)
    return _finishing(moves) or Remedy("To bring their notes along", arguments)
