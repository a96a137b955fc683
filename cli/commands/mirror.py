"""Keep the same memory on several machines, through git."""

from typing import Annotated

import typer

from ccmemd.notes.mirror_outcome import Listed, MirrorOutcome, read_outcome
from ccmemd.projects.loaded import Destination
from ccmemd.projects.naming import find_destination
from ccmemd.refresh import opening
from ccmemd.text.remedy import Remedy

from .. import confirm, options, recovery
from ..render import masking, output


def init(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="For SSH or HTTPS, or a bare repository's folder.")
    ],
    name: str | None = options.text("--name", "NAME", "This machine's. Default: the host name."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Name a private git repository of yours as the mirror.

    From then on, projects that it holds arrive here. Nothing leaves before `mirror add`.

    Examples:
      ccmemd mirror init git@example.com:ada/memory.git
      ccmemd mirror init /mnt/shared/memory.git --name laptop
    """
    from ccmemd.mirror import decisions

    from ..render import mirror_plans

    new = decisions.plan_init(url, name, options.here(), may_prompt=confirm.has_terminal())
    mirror_plans.show_init(new)
    if confirm.agreed(dry_run=dry_run, yes=yes):
        decisions.begin(new.state)
        output.advise(Remedy("Done. To send every project in use", ("mirror", "add", "--all")))


def add(
    stores: Annotated[list[str] | None, options.store_argument()] = None,
    everything: bool = options.flag(
        "--all", "Every project and user-level agent in use, future ones too."
    ),
    key: str | None = options.text("--as", "NAME", "The waiting project that STORE is."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Choose the projects whose notes this machine sends.

    Examples:
      ccmemd mirror add my-app shop
      ccmemd mirror add --all
      ccmemd mirror add ~/notes --as notes-5d1c09ab
    """
    from ccmemd.mirror import adding

    from ..render import mirror_plans

    if not stores and not everything:
        raise typer.BadParameter("give STORE or --all")
    if key and (everything or len(stores or ()) != 1):
        raise typer.BadParameter("--as takes exactly one STORE")
    addition = adding.plan_addition(stores or [], options.here(), everything=everything, key=key)
    mirror_plans.show_addition(addition)
    if confirm.agreed(dry_run=dry_run, yes=yes):
        adding.add(addition)
        output.advise(Remedy("Added. To exchange now", ("mirror", "run")))


def remove(
    stores: Annotated[list[str], options.store_argument()],
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Stop exchanging projects on this machine. No note is deleted, here or anywhere.

    `mirror add --all` passes over them. `mirror add STORE` takes one up again.

    Examples:
      ccmemd mirror remove my-app
    """
    from ccmemd.mirror import left_out

    from ..render import mirror_plans

    removal = left_out.plan_removal(stores, options.here())
    mirror_plans.show_removal(removal)
    if confirm.agreed(dry_run=dry_run, yes=yes):
        left_out.remove(removal)
        output.say("Removed.")


def run(
    verbose: options.Verbose = False,
    dry_run: options.DryRun = False,
    yes: bool = typer.Option(False, "--yes", "-y", help="Changes nothing: a run never asks."),
) -> None:
    """Exchange notes with the repository once. The daemon does this by itself.

    Examples:
      ccmemd mirror run
      ccmemd mirror run --dry-run
    """
    _exchange(dry_run=dry_run, verbose=verbose)


def status(as_json: options.Json = False) -> None:
    """Show how the last exchange went, and what waits, is held or is in conflict.

    Examples:
      ccmemd mirror status
    """
    from ccmemd.mirror import state as states
    from ccmemd.mirror import summarising

    from ..render import mirror_view

    state = states.load() if states.exists() else None
    outcome = summarising.current(state) if state else MirrorOutcome("")
    if as_json:
        masking.print_json(mirror_view.as_json(state, outcome))
    elif state:
        mirror_view.show_status(state, outcome)
    else:
        output.advise(Remedy("There is no mirror. To set one up", ("mirror", "init", "URL")))


def confirm_(
    store: options.StoreOrAll = None, dry_run: options.DryRun = False, yes: options.Yes = False
) -> None:
    """Let a held wipe or undo travel to every machine.

    Examples:
      ccmemd mirror confirm my-app
    """
    from ccmemd.mirror import decisions

    held = _agreed_holds("Let these changes travel", store, dry_run=dry_run, yes=yes)
    if held:
        decisions.confirm(held)
        _exchange()


def reject(
    store: options.StoreOrAll = None, dry_run: options.DryRun = False, yes: options.Yes = False
) -> None:
    """Drop a held wipe or undo, and put back what the other side has.

    Examples:
      ccmemd mirror reject my-app
    """
    from ccmemd.mirror import decisions

    held = _agreed_holds("Take these changes back", store, dry_run=dry_run, yes=yes)
    if held:
        decisions.reject(held)
        _exchange()


def settle(
    store: options.StoreOrAll = None,
    note: str | None = options.word("NOTE", "Its file, or a conflict's id. Default: all."),
    other: bool = options.flag("--other", "Take the other text in place of the note's."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Show the text that lost a conflict, and close the conflict on every machine.

    Examples:
      ccmemd mirror settle --dry-run
      ccmemd mirror settle my-app deploy.md --other
    """
    from ccmemd.mirror import conflicts, decisions

    from ..render import mirror_plans

    chosen = conflicts.named_conflicts(_target(store), note)
    if not chosen:
        output.say("There is no conflict.")
        return
    plan = conflicts.plan_taking_other(chosen) if other else None
    if plan:
        is_settled = confirm.carry_out(plan, dry_run=dry_run, yes=yes)
    else:
        mirror_plans.show_conflicts(chosen)
        is_settled = confirm.agreed(dry_run=dry_run, yes=yes)
    if is_settled:
        conflicts.settle([one.listed for one in chosen])
        decisions.wake_the_daemon()
        output.say("Settled. The other machines learn of it with the next exchange.")


def stop(dry_run: options.DryRun = False, yes: options.Yes = False) -> None:
    """Stop mirroring on this machine. Every note stays where it is.

    Examples:
      ccmemd mirror stop
    """
    from ccmemd.mirror import decisions

    from ..render import mirror_plans

    if not decisions.has_anything_to_stop():
        output.say("There is no mirror.")
        return
    mirror_plans.show_stop(read_outcome())
    if confirm.agreed(dry_run=dry_run, yes=yes):
        decisions.stop()
        output.say("Stopped.")


def _exchange(*, dry_run: bool = False, verbose: bool = False) -> None:
    from ccmemd.mirror.exchange import exchange
    from ccmemd.mirror.scanning_first import scan_if_needed

    from ..render import mirror_view

    done = exchange(scan_if_needed, dry_run=dry_run, may_prompt=confirm.has_terminal())
    recovery.forbid_a_second_run()
    mirror_view.show_run(done, dry_run=dry_run, verbose=verbose)
    mirror_view.show_open_matters(done.state, done.outcome)
    if dry_run:
        confirm.agreed(dry_run=True, yes=False)
    elif done.arrived:
        opening.rescan()


def _agreed_holds(title: str, store: str | None, *, dry_run: bool, yes: bool) -> list[Listed]:
    """Show the held changes, and return them if the user agrees."""
    from ccmemd.mirror import decisions

    from ..render import mirror_plans

    held = decisions.confirmable(_target(store))
    if not held:
        output.say("No wipe or undo is held.")
        return []
    mirror_plans.show_holds(title, held)
    return held if confirm.agreed(dry_run=dry_run, yes=yes) else []


def _target(store: str | None) -> Destination | None:
    if store is None:
        return None
    with opening.open_index() as reader:
        return find_destination(reader, store, options.here())


SUBCOMMANDS = [init, add, remove, run, status, confirm_, reject, settle, stop]
