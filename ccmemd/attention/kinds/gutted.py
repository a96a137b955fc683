"""A note that lost most of its text in a write that no guard was asked about."""

from ...notes.incidents import recent_guttings
from ...text.remedy import Remedy
from ...text.times import ago
from ..concern import Concern, ConcernKind, NoticeTitles, Severity, finds, summed_up
from ..situation import Situation

GUTTED = ConcernKind(
    "gutted",
    Severity.ERROR,
    "Gutted",
    "If that was meant, keep the change in `ccmemd review`.",
    NoticeTitles("gutted", "A note lost most of its text", "{} notes lost most of their text"),
)


@finds(GUTTED)
def gutted(situation: Situation) -> list[Concern]:
    found = []
    for store, whole, change in recent_guttings(situation.reader, situation.news_for):
        from ...secrets import redact

        file = change.file or ""
        name = redact(file)
        restore = ("restore", store.selector, file, "--version", f"v{whole.id}")
        # No surface may show a name that holds a secret.
        command = restore if name == file else ("review", store.selector)
        concern = Concern(
            GUTTED,
            situation.projects.of(store),
            f"{name} in {store.label} lost most of its text {ago(change.at)}.",
            (Remedy("To bring it back", command),),
            since=change.at,
            brief=f"{name} lost most of its text {ago(change.at)}",
            notes=1,
            episode=str(change.id),
        )
        found.append(concern)
    many = f"{len(found):,} notes lost most of their text."
    return summed_up(found, many, Remedy("To see each, and revert or keep it", ("review",)))
