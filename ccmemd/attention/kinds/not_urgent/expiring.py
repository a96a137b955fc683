"""Conversations that Claude Code will soon delete, while ccmemd keeps none."""

from collections.abc import Iterator

from .... import config
from ....claude import cleanup_period
from ....errors import Failure
from ....index.read import workspaces
from ....text.display import count
from ....text.remedy import Remedy
from ....text.times import DAY
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

EXPIRING = ConcernKind(
    "expiring",
    Severity.ADVICE,
    "Expiring",
    "Claude Code deletes these conversations, and no copy is kept.",
)

_SOON = 7 * DAY


@finds(EXPIRING)
def expiring(situation: Situation) -> Iterator[Concern]:
    if not situation.is_whole_home:
        return
    try:
        settings = config.load()
    except Failure:  # a daemon goes on with the config that it has
        return
    if settings.sessions_keep:
        return
    roots = [root.path for root in situation.reader.roots() if not root.problem]
    number = sum(_count(situation, settings, root) for root in roots)
    if number:
        verb, them = ("expires", "it") if number == 1 else ("expire", "them")
        message = f"{count(number, 'conversation')} {verb} within a week."
        remedy = Remedy(f"To keep {them} for a year", ("setup", "conversations"))
        yield Concern(EXPIRING, None, message, (remedy,))


def _count(situation: Situation, settings: config.Config, root: str) -> int:
    """Overdue ones count, since the next session deletes them. Excluded ones are never kept."""
    reader = situation.reader
    before = situation.now + _SOON - cleanup_period.of_root(root)
    if not settings.exclude:
        return workspaces.count_transcripts_older_than(reader, root, before)
    from ....projects.exclusion import Exclusion

    excluded = Exclusion(reader, settings)
    return sum(
        one.transcripts
        for one in workspaces.transcripts_older_than(reader, root, before)
        if not excluded.has_session(one.directories, f"{one.folder}/")
    )
