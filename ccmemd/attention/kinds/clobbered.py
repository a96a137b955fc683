"""A MEMORY.md that was overwritten, and lost the entries of notes that are still there."""

from ...notes.incidents import recent_clobbers
from ...text.display import count
from ...text.remedy import Remedy
from ...text.times import ago
from ..concern import Concern, ConcernKind, NoticeTitles, Severity, finds, summed_up
from ..situation import Situation

CLOBBERED = ConcernKind(
    "clobbered",
    Severity.ERROR,
    "Clobbered",
    "MEMORY.md no longer leads to these notes.",
    NoticeTitles("clobber", "MEMORY.md was overwritten", "MEMORY.md was overwritten in {} stores"),
    finding="lost-entry",
)


@finds(CLOBBERED)
def clobbered(situation: Situation) -> list[Concern]:
    found = []
    for clobber in recent_clobbers(situation.reader, situation.news_for):
        store = clobber.store
        if situation.has_dismissed(store, CLOBBERED.finding):
            continue
        notes = count(clobber.notes, "note")
        brief = f"clobbered {ago(clobber.at)}, and lost the entries of {notes}"
        concern = Concern(
            CLOBBERED,
            situation.projects.of(store),
            f"MEMORY.md of {store.label} was {brief}.",
            (Remedy("To bring them back", ("check", "--fix", store.selector)),),
            since=clobber.at,
            brief=brief,
            notes=clobber.notes,
            episode=str(clobber.event),
        )
        found.append(concern)
    many = f"MEMORY.md was clobbered in {len(found):,} stores."
    return summed_up(found, many, Remedy("To bring the entries back", ("check", "--fix")))
