"""Which live workspaces are clones of one repository, and yet have separate memories."""

from collections import defaultdict

from ..index.read import workspaces
from . import identity
from .identity import Identity
from .project import Project, Projects, ProjectState


def separate_clones(
    projects: Projects, seen: dict[int, workspaces.SeenRepository]
) -> list[list[Project]]:
    """The clones of each repository, with the one that was written to last at the front.

    A clone is left out if it shares that one's notes, or if a relink has copied notes between them.
    """
    live = [
        projects.of(store)
        for store in projects.counted
        if store.id in seen
        and store.kind.traits.is_main_memory
        and projects.states[store.id] is ProjectState.IN_USE
    ]
    live.sort(key=lambda project: -(project.store.modified_at or 0))
    groups = _by_repository(live, seen)
    apart = (_without_joined(group, projects) for group in groups)
    return [group for group in apart if len(group) > 1]


def _by_repository(
    live: list[Project], seen: dict[int, workspaces.SeenRepository]
) -> list[list[Project]]:
    groups: list[list[Project]] = []
    # By remote's path, and by first commit with folder name, the groups that could take a project.
    firsts: dict[str, list[tuple[Identity, list[Project]]]] = defaultdict(list)
    for project in live:
        store = project.store
        own = identity.remembered(store.path, [seen[store.id]], store.root)
        keys = identity.lookup_keys(own)
        candidates = (first for key in keys for first in firsts[key])
        same = (group for first, group in candidates if identity.compare(first, own).is_same)
        group = next(same, None)
        if group is None:
            group = []
            groups.append(group)
            for key in keys:
                firsts[key].append((own, group))
        group.append(project)
    return groups


def _without_joined(group: list[Project], projects: Projects) -> list[Project]:
    kept: list[Project] = []
    for project in group:
        if not any(_are_joined(project, other, projects) for other in kept):
            kept.append(project)
    return kept


def _are_joined(one: Project, other: Project, projects: Projects) -> bool:
    first = one.store
    second = other.store
    if first.path == second.path or first.notes_folder == second.notes_folder:
        return True
    lineage = projects.lineage
    return bool(
        lineage.last_between(first.id, second.id) or lineage.last_between(second.id, first.id)
    )
