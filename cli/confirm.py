"""Show a plan, ask, apply it, and bring the index up to date."""

import sys

import typer

from ccmemd.errors import Failure
from ccmemd.index.read import Reader
from ccmemd.plans.plan import Plan
from ccmemd.refresh import opening

from . import recovery
from .render import output


def carry_out(plan: Plan, *, dry_run: bool, yes: bool, verbose: bool = False) -> bool:
    """Show a plan, ask, apply it, and return whether anything was changed.

    The plan must have been made from `opening.open_index(fresh=True)`.
    """
    from ccmemd.plans import journal

    from .render.plan_view import show_plan

    with Reader() as reader:
        plan = journal.vetted(reader, plan)
    show_plan(plan, verbose=verbose)
    if not plan:
        output.say("Nothing to do.")
        return False
    if not agreed(dry_run=dry_run, yes=yes):
        return False
    from ccmemd.index.database import Index
    from ccmemd.plans.apply import apply

    with Index() as index:
        apply(plan, index)
    if plan.undoes:
        output.say("Undone.")
    else:
        output.say("Done. ", output.command("ccmemd undo"), " reverses it.")
    opening.rescan()
    return True


def agreed(question: str = "Go ahead?", *, dry_run: bool = False, yes: bool) -> bool:
    """Ask, unless `yes`, and return whether to go ahead. A no fails, so False is a dry run."""
    if dry_run:
        output.say("Dry run: nothing was changed.")
        return False
    if not yes:
        sys.stdout.flush()
        if not has_terminal():
            cause = "there is no terminal to ask on, so nothing was done"
            raise Failure(cause, "Pass --yes to agree.")
        if not typer.confirm(question, err=True):
            raise Failure("nothing was done")
    recovery.forbid_a_second_run()
    return True


def has_terminal() -> bool:
    """Whether an answer can be typed."""
    return bool(sys.stdin and sys.stdin.isatty())


def is_interactive() -> bool:
    """Whether what is printed is seen on a terminal too, as a dialogue needs."""
    return has_terminal() and sys.stdout.isatty()
