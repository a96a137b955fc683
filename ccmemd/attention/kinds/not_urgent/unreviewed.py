"""Changes to notes that wait for `review`."""

from collections.abc import Iterator

from ....index.read import reviews
from ....text.display import count
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

UNREVIEWED = ConcernKind(
    "unreviewed",
    Severity.ADVICE,
    "To review",
    "Nobody has looked at these changes.",
    is_a_count=True,
)


@finds(UNREVIEWED)
def unreviewed(situation: Situation) -> Iterator[Concern]:
    waiting = reviews.waiting(situation.reader)
    if waiting:
        message = f"{count(waiting, 'change')} to review."
        yield Concern(UNREVIEWED, None, message, (Remedy.run("review"),), notes=waiting)
