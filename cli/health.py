"""The foot of `status`: anything that keeps ccmemd from doing its job."""

from ccmemd import times, words
from ccmemd.index.reader import Reader

from . import output
from .daemon_link import daemon

_RECOVERY_SHOWN_FOR = 7 * times.DAY
_FAILURES_TO_MENTION = 2


def troubles(reader: Reader) -> list[str]:
    found = []
    state = daemon.presence.read()
    if state and state.problem:
        found.append(f"The daemon cannot update the index: {state.problem}. It keeps trying.")
    if state and state.watch_limit_reached:
        found.append(
            "The inotify watch limit is reached, so the daemon rescans more often instead. "
            "Raise the sysctl fs.inotify.max_user_watches."
        )
    for root in reader.roots():
        if root.problem and root.problem != "missing":
            found.append(f"{words.short_path(root.path)} cannot be read: {root.problem}.")
    recovery = reader.mark("recovery")
    if recovery and times.elapsed(recovery["at"]) < _RECOVERY_SHOWN_FOR:
        from ccmemd.index.backups import describe_recovery

        found.append(describe_recovery(recovery))
    failing = "SELECT channel, waiting, error FROM v_failing_channels WHERE attempts >= ?"
    for channel, waiting, error in reader.rows(failing, _FAILURES_TO_MENTION):
        found.append(
            f"Notices by {channel} keep failing ({waiting} waiting): {error}. "
            "Try `ccmemd notify-test`."
        )
    return found


def as_json(reader: Reader, *, weights: bool) -> dict[str, object]:
    return {}


def print_footer(reader: Reader, found: list[str], *, weights: bool) -> None:
    for trouble in found:
        output.say()
        output.paragraph(trouble, style="yellow")
