"""The mirror's status, runs and conflicts as a person reads them."""

import itertools
import operator
from collections.abc import Collection

from ccmemd.mirror.exchange import Exchanged
from ccmemd.mirror.state import MirrorState, Standstill
from ccmemd.notes.mirror_outcome import HoldReason, Listed, MirrorOutcome, WaitReason
from ccmemd.text import times
from ccmemd.text.display import count, named, short_path
from ccmemd.text.remedy import Remedy

from . import output, plan_view
from .masking import masked
from .output import Styled

_MOST_LISTED = 20


def as_json(state: MirrorState | None, outcome: MirrorOutcome) -> dict[str, object]:
    def listed(entries: list[Listed], extra: str) -> list[dict[str, object]]:
        return [
            {"store": one.store, "file": one.file, "why": one.why, extra: one.reason}
            for one in entries
        ]

    return {
        "remote": outcome.remote or None,
        "machine": state and state.machine,
        "all": bool(state and state.sends_all),
        "last_run": times.iso(outcome.last_run),
        "error": outcome.error,
        "stores": [
            {"store": one.name, "path": one.workspace, "key": key, "sent": one.is_sent}
            for key, one in (sorted(state.exchanged.items()) if state else ())
        ],
        "left_out": [
            {"store": one.name, "path": one.workspace, "key": key, "reason": one.standstill}
            for key, one in (sorted(state.pairings.items()) if state else ())
            if one.standstill
        ],
        "waiting": [
            {
                "store": one.store,
                "path": one.label,
                "key": one.key,
                "why": one.why,
                "reason": one.reason or None,
                "workspace": one.workspace,
            }
            for one in outcome.waiting
        ],
        "conflicts": listed(outcome.conflicts, "id"),
        "held": listed(outcome.held, "reason"),
    }


def show_status(state: MirrorState, outcome: MirrorOutcome) -> None:
    output.say(
        Styled(f"Mirrored with {short_path(outcome.remote)}", "bold"), f", as {state.machine}"
    )
    ran = (
        f"Last exchange: {times.ago(outcome.last_run)}." if outcome.last_run else "No exchange yet."
    )
    output.say(ran)
    if outcome.error:
        failing = f"It began to fail {times.ago(outcome.failing_since)}: {outcome.error}"
        output.paragraph(failing, style="red")
    paused = {one.key for one in outcome.waiting}
    running = [one for key, one in state.exchanged.items() if key not in paused]
    sent = sorted({one.label for one in running if one.is_sent})
    if sent or state.sends_all:
        future = " New projects are added too." if state.sends_all else ""
        output.paragraph(f"Sent and received: {named(sent) or 'none yet'}.{future}")
    for why in Standstill:
        labels = sorted({one.label for one in state.pairings.values() if one.standstill is why})
        if labels:
            output.paragraph(f"{why.capitalize()}, so not exchanged: {named(labels)}.")
    if state.chosen:
        output.say(f"{count(len(state.chosen), 'store')} added, and not exchanged yet.")
    show_open_matters(state, outcome)


def show_run(done: Exchanged, *, dry_run: bool, verbose: bool) -> None:
    for plan in done.arrived:
        if len(plan.steps) > _MOST_LISTED * 2:
            plan.digest = ["Many notes arrive."]
        plan_view.show_plan(plan, verbose=verbose)
    labels = sorted(done.sent)
    verb = "To send" if dry_run else "Sent"
    for label in labels if verbose else labels[:_MOST_LISTED]:
        changes = sorted(done.sent[label].items())
        files = [file if blob else f"{file} (deleted)" for file, blob in changes]
        output.paragraph(masked(f"{verb} from {label}: {named(files)}"))
    if len(labels) > _MOST_LISTED and not verbose:
        output.say(f"And from {count(len(labels) - _MOST_LISTED, 'more store')}.")
    if not done.arrived and not done.sent:
        output.say("No note to exchange.")
    elif done.arrived and not dry_run:
        output.say(output.command("ccmemd undo"), " reverses what arrived, on this machine.")


def show_open_matters(state: MirrorState, outcome: MirrorOutcome) -> None:
    received = sorted({one.label for one in state.exchanged.values() if not one.is_sent})
    if received:
        output.say()
        sentence = f"Only received: {named(received)}. To send this machine's changes too"
        output.advise(Remedy(sentence, ("mirror", "add", "STORE" if state.sends_all else "--all")))
    elif not (state.pairings or state.chosen or state.sends_all):
        output.advise(Remedy("Nothing is sent yet. To choose", ("mirror", "add", "STORE")))
    if outcome.waiting:
        _show_waiting(outcome.waiting)
    if outcome.held:
        _heading("Held")
        show_entries(outcome.held)
        if any(HoldReason(one.reason).is_confirmable for one in outcome.held):
            output.advise(Remedy("To let it travel", ("mirror", "confirm")))
            output.advise(Remedy("To put back what the other side has", ("mirror", "reject")))
    if outcome.conflicts:
        _heading("Conflicts")
        show_entries(outcome.conflicts)
        output.advise(Remedy("To see the other text, and choose", ("mirror", "settle")))


def show_entries(entries: Collection[Listed]) -> None:
    """Print a line for each store and cause, with the notes that it applies to."""
    store_and_cause = operator.attrgetter("label", "why")
    ordered = sorted(entries, key=store_and_cause)
    for (label, why), same in itertools.groupby(ordered, store_and_cause):
        output.say(masked(f"  {label}  {named([one.file or '' for one in same])}: {why}"))


def _show_waiting(waiting: list[Listed]) -> None:
    _heading("Waiting")
    for one in sorted(waiting, key=lambda one: not one.reason)[:_MOST_LISTED]:
        output.say(masked(f"  {one.label} ({one.key}): {one.why}"))
    if len(waiting) > _MOST_LISTED:
        output.say(f"  and {len(waiting) - _MOST_LISTED:,} more")
    reasons = {one.reason for one in waiting}
    pairing = ("mirror", "add", "PATH", "--as", "NAME")
    if WaitReason.DOUBTFUL in reasons:
        output.advise(Remedy("If a folder here is the waiting project", pairing))
        output.advise(Remedy("If it is a project of its own", ("mirror", "add", "PATH")))
    if WaitReason.SPLIT in reasons:
        output.advise(Remedy("To join a waiting project to the one that has its store", pairing))
    if WaitReason.LEFT_NOTES in reasons:
        removal = ("note", "remove", "NOTE", "--store", "PATH")
        output.advise(Remedy("To take out a note of the earlier project", removal))
        output.advise(Remedy("To send those notes as this project's", pairing))
    if any(not one.folder and not one.reason for one in waiting):
        sentence = "A project arrives once it is cloned. To name its folder yourself"
        output.advise(Remedy(sentence, pairing))


def _heading(title: str) -> None:
    output.say()
    output.say(Styled(f"{title}:", "yellow"))
