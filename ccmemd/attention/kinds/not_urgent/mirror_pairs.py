"""Projects of the mirror that are not exchanged until the user says which project is which."""

from collections.abc import Iterator

from ....text.display import printable, short_path
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation
from ..mirror import project_of

MIRROR_UNPAIRED = ConcernKind(
    "mirror-unpaired",
    Severity.WARNING,
    "Not exchanged",
    "The mirror cannot tell whether these are one project.",
)
MIRROR_SPLIT = ConcernKind(
    "mirror-split",
    Severity.ADVICE,
    "Mirrored twice",
    "The repository has two folders for one project, as it has for two clones on one machine.",
    is_routine=True,
)


@finds(MIRROR_UNPAIRED, MIRROR_SPLIT)
def unpaired(situation: Situation) -> Iterator[Concern]:
    outcome = situation.mirror_outcome
    if not outcome:
        return
    from ....notes.mirror_outcome import WaitReason

    for one in outcome.waiting:
        if one.reason and one.workspace:
            yield Concern(
                MIRROR_SPLIT if one.reason == WaitReason.SPLIT else MIRROR_UNPAIRED,
                project_of(situation, one),
                f"The mirror does not exchange {one.label}: {one.why}.",
                # Only the user can know, so the command that pairs them is not offered as ready.
                (Remedy("To see the choices", ("mirror", "status")),),
                brief=printable(short_path(one.workspace)),
                case=one.reason,
            )
