"""Live clones of one repository, each of which has a memory that the others do not load."""

from collections.abc import Iterator

from ....index.read.workspaces import live_repositories
from ....projects.project import Project, ProjectState
from ....text.display import named
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

CLONES = ConcernKind(
    "separate-clones", Severity.ADVICE, "Clones", "Each clone has a memory of its own."
)
_SHARING = Remedy("To share one memory from now on, give them the same autoMemoryDirectory.")


@finds(CLONES)
def clones(situation: Situation) -> Iterator[Concern]:
    """One concern for each repository. A view of the whole home has it only while it is news."""
    seen = live_repositories(situation.reader)
    if situation.is_whole_home:
        in_use = situation.projects.stores_in(ProjectState.IN_USE)
        if not any(store.id in seen and situation.is_news(store.since) for store in in_use):
            return
    elif not any(project.store.id in seen for project in situation.asked_about):
        return
    from ....projects.clones import separate_clones

    for group in separate_clones(situation.projects, seen):
        since = max(project.store.since for project in group)
        asked_about = [project for project in group if situation.covers(project)]
        if asked_about and (situation.is_news(since) or not situation.is_whole_home):
            yield _concern(asked_about[0], group, since)


def _concern(project: Project, group: list[Project], since: float) -> Concern:
    latest, *others = group
    copying = (
        Remedy(
            f"To copy the notes of {other.label} to {latest.label}",
            ("relink", other.store.selector, "--to", latest.store.path or ""),
        )
        for other in others
    )
    labels = f"{named([other.label for other in others])} and {latest.label}"
    apart = named([one.label for one in group if one.store.id != project.store.id])
    return Concern(
        CLONES,
        project,
        f"{labels} are clones of one repository, and have separate memories.",
        (*copying, _SHARING),
        since=since,
        brief=f"kept apart from the notes of {apart}",
    )
