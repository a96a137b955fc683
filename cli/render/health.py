"""The foot of `status`: findings, and anything that keeps ccmemd from doing its job."""

from ccmemd.checks import counts
from ccmemd.index.read.reader import Reader
from ccmemd.notes.losses import recent_losses
from ccmemd.text import display, times
from ccmemd.text.remedy import Advice

from . import output

_SHOWN_FOR = 7 * times.DAY
_MOST_LOSSES = 3


def as_json(reader: Reader, *, weights: bool) -> dict[str, object]:
    return {"findings": counts.totals(reader), **(_weights(reader) if weights else {})}


def print_footer(reader: Reader, found: list[Advice], *, weights: bool) -> None:
    if weights:
        history, pastes = map(display.size, _weights(reader).values())
        output.say()
        output.say(f"Beside the stores: {history} of prompt history, {pastes} of pastes.")
    _print_losses(reader)
    totals = counts.totals(reader)
    if any(totals.values()):
        numbers = (display.count(n, kind.removesuffix("s")) for kind, n in totals.items() if n)
        text = output.Styled(" and ".join(numbers), "red" if totals["errors"] else "yellow")
        output.say()
        output.say(text, " in the notes: ", output.command("ccmemd check"))
    for trouble in found:
        output.say()
        output.advise(trouble, style="yellow")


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
