"""Stores that several folders share, because their paths give the same store name."""

from collections.abc import Iterator

from ....projects.project import ProjectState
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

SHARED = ConcernKind(
    "shared-store",
    Severity.WARNING,
    "Shared",
    "Each folder reads the other's notes.",
    finding="shared-store",
)


@finds(SHARED)
def shared_store(situation: Situation) -> Iterator[Concern]:
    for project in situation.in_state(ProjectState.UNRESOLVED):
        store = project.store
        if not store.sharers or situation.has_dismissed(store, SHARED.finding):
            continue
        yield Concern(
            SHARED,
            project,
            f"{project.label} share one store, so each reads the other's notes.",
            (Remedy("To give each its own", ("relink", store.sharers[0], "--separate")),),
            since=store.since,
            brief=f"{situation.notes_in_words(store)} in one store",
        )
