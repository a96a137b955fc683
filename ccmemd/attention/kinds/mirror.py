"""What the mirror's last run left for a person: a failure, held changes and conflicts."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...projects.project import Project
from ...text.display import count
from ...text.remedy import Remedy
from ..concern import Concern, ConcernKind, NoticeTitles, Severity, finds, summed_up
from ..situation import Situation

if TYPE_CHECKING:
    from ...notes.mirror_outcome import Listed

MIRROR_NOTICE = "mirror"
MIRROR_FAILING = ConcernKind(
    "mirror-failing",
    Severity.WARNING,
    "The mirror fails",
    "No note is lost.",
    NoticeTitles(MIRROR_NOTICE, "The mirror keeps failing", "The mirror keeps failing"),
)
MIRROR_HELD = ConcernKind(
    "mirror-held",
    Severity.WARNING,
    "Held back",
    "The mirror has not sent these changes.",
    NoticeTitles(
        MIRROR_NOTICE, "The mirror holds back 1 change", "The mirror holds back {} changes"
    ),
)
MIRROR_CONFLICT = ConcernKind(
    "mirror-conflict",
    Severity.ERROR,
    "Conflicts",
    "Two machines changed the same lines.",
    NoticeTitles(
        MIRROR_NOTICE,
        "Two machines changed the same lines in 1 note",
        "Two machines changed the same lines in {} notes",
    ),
)


@finds(MIRROR_FAILING)
def failing(situation: Situation) -> Iterator[Concern]:
    outcome = situation.mirror_outcome
    if outcome and outcome.has_lasting_failure:
        yield Concern(
            MIRROR_FAILING,
            None,
            f"The mirror keeps failing ({outcome.error}).",
            (Remedy("To try it now", ("mirror", "run")),),
            since=outcome.failing_since,
            why="No note is lost.",
            episode=str(outcome.failing_since),
        )


@finds(MIRROR_HELD)
def held(situation: Situation) -> list[Concern]:
    outcome = situation.mirror_outcome
    if not outcome:
        return []
    from ...notes.mirror_outcome import HoldReason

    # A secret has a notice of its own, and an undo is the user's own doing.
    need_no_notice = (HoldReason.SECRET, HoldReason.UNDONE)
    remedy = Remedy("To see why", ("mirror", "status"))
    groups: dict[tuple[str, str], list[Listed]] = {}
    for change in outcome.held:
        groups.setdefault((change.key, change.reason), []).append(change)
    found = []
    for (key, reason), changes in groups.items():
        since = min(change.since for change in changes)
        brief = count(len(changes), "change")
        concern = Concern(
            MIRROR_HELD,
            project_of(situation, changes[0]),
            f"The mirror holds back {brief} in {changes[0].label}.",
            (remedy,),
            since=since,
            brief=brief,
            notes=len(changes),
            episode="" if reason in need_no_notice else f"{key} {reason} {since}",
        )
        found.append(concern)
    many = f"The mirror holds back {count(len(outcome.held), 'change')}."
    return summed_up(found, many, remedy, most=1)


@finds(MIRROR_CONFLICT)
def conflicts(situation: Situation) -> list[Concern]:
    outcome = situation.mirror_outcome
    if not outcome:
        return []
    remedy = Remedy("To look", ("mirror", "settle"))
    found = [
        Concern(
            MIRROR_CONFLICT,
            project_of(situation, conflict),
            f"The mirror met 1 conflict in {conflict.label}.",
            (remedy,),
            since=conflict.since,
            brief="1 note",
            notes=1,
            episode=conflict.reason,
        )
        for conflict in outcome.conflicts
    ]
    return summed_up(found, f"The mirror met {count(len(found), 'conflict')}.", remedy, most=1)


def project_of(situation: Situation, listed: "Listed") -> Project | None:
    """The project here that an entry of the mirror's outcome is about, if there is one."""
    reader = situation.reader
    if listed.folder:
        stores = reader.stores_in(listed.folder)
    else:
        stores = [one for one in reader.stores_at([listed.workspace or ""]) if one.exists]
    return situation.projects.of(stores[0]) if stores else None
