"""Carrying out `tidy`: the plan first, since a no to it leaves everything as it was."""

import typer

from ccmemd.cleanup import pins
from ccmemd.errors import Failure
from ccmemd.index.read import Reader, Store
from ccmemd.refresh import opening
from ccmemd.text.display import count, short_path
from ccmemd.text.remedy import Remedy
from ccmemd.tidy import accepting
from ccmemd.tidy.agenda import Agenda
from ccmemd.tidy.decision import Action, Group, Offer

from . import confirm
from .render import output, tidy_view


def without_asking(agenda: Agenda, *, dry_run: bool, yes: bool) -> None:
    """List every group with its commands. `yes` relinks the proved moves."""
    for group in Group:
        decisions = agenda.of(group)
        if decisions:
            tidy_view.show_group(group, decisions, is_asking=False)
    if agenda.proved and (yes or dry_run):
        _carry_out(agenda.proved, dry_run=dry_run, yes=yes)
    else:
        output.say("Nothing was changed.")
        if agenda.proved:
            output.say("To relink the proved moves: ", output.command("ccmemd tidy --yes"))
    waiting = len(agenda.decisions) - len(agenda.proved)
    if waiting:
        rest = f"To decide on {count(waiting, 'store')}, run this in a terminal: "
        output.say(rest, output.command("ccmemd tidy"))


def ask_and_do(agenda: Agenda) -> None:
    """Ask about every group, and then do what was accepted."""
    from .tidy_questions import go_through

    answers = go_through(agenda)
    if not answers.accepted and not answers.to_remove:
        output.say("Nothing was changed.")
    planned = answers.with_action(Action.RELINK, Action.FIX)
    if planned:
        _carry_out(planned, dry_run=False, yes=False)
    _pin(answers.with_action(Action.PIN))
    words = answers.with_action(Action.RESOLVE_AT, Action.RESOLVE_GONE)
    recorded = [_resolve(offer) for offer in words]
    if answers.to_remove:
        _write_script(answers.to_remove, answers.script_file)
    if not all(recorded):
        raise typer.Exit(1)


def _pin(offers: list[Offer]) -> None:
    for offer in offers:
        pins.pin(offer.store, None)
    if offers:
        pinned = f"Pinned {count(len(offers), 'store')}. "
        output.say(pinned, output.command("ccmemd unpin STORE"), " takes that back.")


def _carry_out(offers: list[Offer], *, dry_run: bool, yes: bool) -> None:
    with Reader() if dry_run else opening.open_index(fresh=True) as reader:
        plan = accepting.plan_accepted(reader, offers)
    confirm.carry_out(plan, dry_run=dry_run, yes=yes)


def _resolve(offer: Offer) -> bool:
    """Returns whether it was recorded. One that the disk contradicts does not stop the others."""
    try:
        output.say(accepting.resolve(offer))
    except Failure as failure:
        output.complain_of(failure)
        return False
    return True


def _write_script(stores: list[Store], path: str) -> None:
    removals = count(len(accepting.write_script(stores, path).removals), "store")
    written = f"{short_path(path)} would remove {removals}. Nothing is deleted until you run it"
    output.advise(Remedy(written, (path,), program="sh"))
