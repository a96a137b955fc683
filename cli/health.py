"""The foot of `status`: findings, and anything that keeps ccmemd from doing its job."""

from ccmemd import times, words
from ccmemd.checks import counts
from ccmemd.index.reader import Reader
from ccmemd.plans import journal
from ccmemd.recovery.losses import recent_losses

from . import output
from .daemon_link import daemon

_SHOWN_FOR = 7 * times.DAY  # a loss of notes, or of history
_MOST_LOSSES = 3
_FAILURES_TO_MENTION = 2


def troubles(reader: Reader) -> list[str]:
    found = []
    state = daemon.presence.read()
    if state and state.problem:
        found.append(f"The daemon cannot update the index: {state.problem}. It keeps trying.")
    if state and state.watch_limit_reached:
        found.append(
            "The inotify watch limit is reached, so the daemon rescans more often instead. "
            "Raise the sysctl fs.inotify.max_user_watches (or max_user_instances)."
        )
    if operation := journal.interrupted(reader):
        found.append(operation.interruption)
    for root in reader.roots():
        if root.problem and root.problem != "missing":
            found.append(f"{words.short_path(root.path)} cannot be read: {root.problem}.")
    recovery = reader.mark("recovery")
    if recovery and times.elapsed(recovery["at"]) < _SHOWN_FOR:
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
    return {"findings": counts.totals(reader), **(_weights(reader) if weights else {})}


def print_footer(reader: Reader, found: list[str], *, weights: bool) -> None:
    if weights:
        history, pastes = map(words.size, _weights(reader).values())
        output.say()
        output.say(f"Beside the stores: {history} of prompt history, {pastes} of pastes.")
    _print_losses(reader)
    totals = counts.totals(reader)
    if any(totals.values()):
        numbers = (words.count(n, kind.removesuffix("s")) for kind, n in totals.items() if n)
        text = output.Styled(" and ".join(numbers), "red" if totals["errors"] else "yellow")
        output.say()
        output.say(text, " in the notes: ", output.command("ccmemd check"))
    for trouble in found:
        output.say()
        output.paragraph(trouble, style="yellow")


def _print_losses(reader: Reader) -> None:
    losses = sorted(recent_losses(reader, _SHOWN_FOR), key=lambda loss: -loss.at)
    rows: list[list[output.Part]] = [
        [
            loss.store.label,
            times.ago(loss.at),
            f"{loss.notes:,}",
            output.command(f"ccmemd restore {loss.store.argument}"),
        ]
        for loss in losses[:_MOST_LOSSES]
    ]
    if rows:
        output.say()
        output.table(["Lost notes", "when", "notes", ""], rows, right=[2])
    if more := len(losses) - len(rows):
        output.say(f"and {more:,} more: ", output.command("ccmemd log --since 7d"))


def _weights(reader: Reader) -> dict[str, int]:
    from ccmemd.claude import weights

    roots = [root.path for root in reader.roots()]
    return {
        "prompt_history_bytes": sum(map(weights.prompt_history, roots)),
        "paste_bytes": sum(map(weights.pastes, roots)),
    }
