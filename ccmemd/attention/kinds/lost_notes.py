"""Stores that lost many notes at once, and stores that are gone altogether."""

from collections.abc import Iterator

from ...claude.files import MEMORY_INDEX
from ...projects.project import ProjectState
from ...text.display import count, short_path
from ...text.times import ago
from ..concern import Concern, ConcernKind, NoticeTitles, Severity, finds
from ..remedies import restoring
from ..situation import Situation

LOST_NOTES = ConcernKind(
    "lost-notes",
    Severity.ERROR,
    "Lost notes",
    "Many went at once.",
    NoticeTitles("loss", "Notes were deleted", "Notes were deleted in {} stores"),
)
REMOVED = ConcernKind("removed", Severity.WARNING, "Removed", "The store itself is gone.")


@finds(LOST_NOTES)
def lost_notes(situation: Situation) -> Iterator[Concern]:
    for loss in situation.losses:
        project = situation.projects.of(loss.store)
        notes = loss.notes
        if loss.has_memory_index:
            notes -= 1
        total = count(notes + situation.projects.notes_in(loss.store), "note")
        lost = f"{notes:,} of {total}" if notes else MEMORY_INDEX
        message = f"{loss.store.label} lost {lost}."
        if loss.moved_to:
            message += f" It has moved to {short_path(loss.moved_to)} since."
        yield Concern(
            LOST_NOTES,
            project,
            message,
            (restoring(loss.store),),
            since=loss.at,
            brief=f"{count(notes, 'note') if notes else MEMORY_INDEX} deleted {ago(loss.at)}",
            notes=notes,
            episode=str(loss.first_event),
        )


@finds(REMOVED)
def removed(situation: Situation) -> Iterator[Concern]:
    """A concern for each removed store that was asked about, unless it is a loss already."""
    for project in situation.in_state(ProjectState.REMOVED):
        store = project.store
        if all(loss.store.id != store.id for loss in situation.losses):
            brief = f"removed or emptied {ago(store.since)}"
            message = f"The store of {project.label} was {brief}."
            yield Concern(REMOVED, project, message, (restoring(store),), store.since, brief)
