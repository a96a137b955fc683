"""Whatever keeps ccmemd from doing its job."""

from ..index.read import Reader
from ..index.read.outbox import failing_channels
from ..plans import journal
from ..text import display, times
from ..text.remedy import Advice, Remedy
from . import daemon_state

_RECOVERY_IS_NEWS_FOR = 7 * times.DAY
_FAILURES_TO_MENTION = 2


def troubles(reader: Reader) -> list[Advice]:
    found: list[Advice] = []
    state = daemon_state.read()
    if state and state.problem:
        found.append(f"The daemon cannot update the index: {state.problem}. It keeps trying.")
    if state and state.watch_limit_reached:
        found.append(
            "The inotify watch limit is reached, so the daemon rescans more often instead. "
            "Raise the sysctl fs.inotify.max_user_watches (or max_user_instances)."
        )
    if operation := journal.interrupted(reader):
        found.append(journal.settling(operation))
    for root in reader.roots():
        if root.problem and root.problem != "missing":
            found.append(f"{display.short_path(root.path)} cannot be read: {root.problem}.")
    recovery = reader.mark("recovery")
    if recovery and times.elapsed(recovery["at"]) < _RECOVERY_IS_NEWS_FOR:
        from ..index.backups import describe_recovery

        found.append(describe_recovery(recovery))
    for name, waiting, attempts, error in failing_channels(reader):
        if attempts >= _FAILURES_TO_MENTION:
            failing = f"Notices by {name} keep failing ({waiting} waiting): {error}. Try"
            found.append(Remedy(failing, ("notify-test",)))
    return found
