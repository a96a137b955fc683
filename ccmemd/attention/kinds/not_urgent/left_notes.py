"""Stores in use that still hold the notes of a deleted project, whose path another has taken."""

from collections.abc import Iterator

from ....index.read import workspaces
from ....projects.project import ProjectState
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

# It is not urgent, since a fork that was cloned in the original's place looks just the same.
LEFT_NOTES = ConcernKind(
    "left-notes",
    Severity.WARNING,
    "Left by a deleted project",
    "The folder that took its path loads these notes.",
)


@finds(LEFT_NOTES)
def left_notes(situation: Situation) -> Iterator[Concern]:
    reader = situation.reader
    reused = workspaces.stores_whose_folder_was_replaced(reader)
    if not reused:
        return
    from ....notes.left_overs import left_over_files, ways_to_settle

    for store in situation.stores_in(ProjectState.IN_USE):
        if store.id in reused and left_over_files(reader, situation.projects.lineage, store):
            yield Concern(
                LEFT_NOTES,
                situation.projects.of(store),
                f"{store.label} loads notes that were written for a deleted folder at that path.",
                ways_to_settle(store),
            )
