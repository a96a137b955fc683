"""Carrying out `tidy`: the plan first, since a no to it leaves everything as it was."""

import typer

from ccmemd.cleanup import decisions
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
    for group in Group:
        if some := agenda.of(group):
            tidy_view.show_group(group, some, with_commands=True)
    if agenda.proved and (yes or dry_run):
        _carry_out(agenda.proved, dry_run=dry_run, yes=yes)
    else:
        output.say("Nothing was changed.")
        if agenda.proved:
            output.say("To relink the proved moves: ", output.command("ccmemd tidy --yes"))
    if waiting := len(agenda.decisions) - len(agenda.proved):
        rest = f"To decide on {count(waiting, 'store')}, run this in a terminal: "
        output.say(rest, output.command("ccmemd tidy"))


def ask_and_do(agenda: Agenda) -> None:
    from .tidy_questions import go_through

    answers = go_through(agenda)

    def accepted(*actions: Action) -> list[Offer]:
        return [offer for offer in answers.accepted if offer.action in actions]

    if not answers.accepted and not answers.to_remove:
        output.say("Nothing was changed.")
    if planned := accepted(Action.RELINK, Action.FIX):
        _carry_out(planned, dry_run=False, yes=False)
    if pins := accepted(Action.PIN):
        for offer in pins:
            decisions.pin(offer.store, None)
        pinned = f"Pinned {count(len(pins), 'store')}. "
        output.say(pinned, output.command("ccmemd unpin STORE"), " takes that back.")
    resolved = [_resolve(offer) for offer in accepted(Action.RESOLVE_AT, Action.RESOLVE_GONE)]
    if answers.to_remove:
        _write_script(answers.to_remove, answers.script_file)
    if not all(resolved):
        raise typer.Exit(1)


def _carry_out(offers: list[Offer], *, dry_run: bool, yes: bool) -> None:
    with Reader() if dry_run else opening.open_index(fresh=True) as reader:
        plan = accepting.plan_accepted(reader, offers)
    confirm.carry_out(plan, dry_run=dry_run, yes=yes)


def _resolve(offer: Offer) -> bool:
    """One that the disk contradicts does not stop the others."""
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
