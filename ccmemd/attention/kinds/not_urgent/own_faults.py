"""Whatever keeps ccmemd itself from doing its job."""

from collections.abc import Iterator

from ....index.read.journal import last_interrupted
from ....index.read.outbox import failing_channels
from ....text.display import short_path
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

DAEMON = ConcernKind("daemon", Severity.WARNING, "The daemon", "It cannot work as it should.")
INTERRUPTED = ConcernKind(
    "interrupted", Severity.WARNING, "Interrupted", "An operation is half done."
)
UNREADABLE_ROOT = ConcernKind(
    "unreadable-root", Severity.WARNING, "Unreadable", "Its stores are not looked at."
)
RECOVERY = ConcernKind("recovery", Severity.WARNING, "Recovery", "A damaged index was replaced.")
FAILING_CHANNEL = ConcernKind(
    "failing-channel", Severity.WARNING, "Notices", "They do not reach you."
)

_FAILURES_TO_MENTION = 2


@finds(DAEMON)
def daemon(_: Situation) -> Iterator[Concern]:
    from ....refresh import daemon_state

    state = daemon_state.read()
    if state and state.needs_restart:
        message = "The daemon still runs the ccmemd from before the upgrade."
        yield Concern(DAEMON, None, message, (Remedy("To restart it", ("setup", "service")),))
    if state and state.problem:
        message = f"The daemon cannot update the index: {state.problem}. It keeps trying."
        yield Concern(DAEMON, None, message)
    if state and state.watch_limit_reached:
        message = "The inotify watch limit is reached, so the daemon rescans more often instead."
        remedy = Remedy("Raise the sysctl fs.inotify.max_user_watches (or max_user_instances).")
        yield Concern(DAEMON, None, message, (remedy,))


@finds(INTERRUPTED)
def interrupted(situation: Situation) -> Iterator[Concern]:
    if last_interrupted(situation.reader) is None:
        return  # `status` is spared the import of the plans
    from ....plans import journal

    operation = journal.interrupted(situation.reader)
    if operation:
        settling = journal.settling(operation)
        facts, _, purpose = settling.sentence.rpartition(". ")
        remedy = settling._replace(sentence=purpose)
        yield Concern(INTERRUPTED, None, f"{facts}.", (remedy,), operation.at)


@finds(UNREADABLE_ROOT)
def unreadable_roots(situation: Situation) -> Iterator[Concern]:
    for root in situation.reader.roots():
        if root.problem and root.problem != "missing":
            message = f"{short_path(root.path)} cannot be read: {root.problem}."
            yield Concern(UNREADABLE_ROOT, None, message)


@finds(RECOVERY)
def recovery(situation: Situation) -> Iterator[Concern]:
    record = situation.reader.mark("recovery")
    if record and situation.is_news(record["at"]):
        from ....index.backups import describe_recovery

        yield Concern(RECOVERY, None, describe_recovery(record), since=record["at"])


@finds(FAILING_CHANNEL)
def channels(situation: Situation) -> Iterator[Concern]:
    for channel in failing_channels(situation.reader):
        if channel.attempts >= _FAILURES_TO_MENTION:
            failing = f"Notices by {channel.name} keep failing ({channel.waiting} waiting)"
            remedy = Remedy("Try", ("notify-test",))
            yield Concern(FAILING_CHANNEL, None, f"{failing}: {channel.error}.", (remedy,))
