"""The `undo` command, which lists, reverses and completes operations."""

from typing import Annotated

import typer

from ccmemd.index.read.journal import Operation, all_operations
from ccmemd.plans.undo import plan_undo
from ccmemd.refresh import opening
from ccmemd.text import times

from .. import confirm, options
from ..render import masking, output

_MOST_LISTED = 20
_LARGEST_ID = 2**63 - 1  # SQLite's


def _parse_id(typed: str) -> int:
    if not typed.isdecimal() or int(typed) > _LARGEST_ID:
        raise ValueError(f"{typed} is not an operation's id. `ccmemd undo --list` has them")
    return int(typed)


def undo(
    operation: Annotated[
        int | None,
        typer.Argument(
            metavar="ID",
            help="An operation's id, from --list or a notice.",
            parser=options.checked(_parse_id),
            show_default=False,
        ),
    ] = None,
    listing: bool = options.flag("--list", "List the operations, newest first."),
    complete: bool = options.flag("--complete", "Finish an interrupted operation instead."),
    as_json: bool = options.flag("--json", "With --list, print JSON."),
    verbose: bool = typer.Option(
        False, "--verbose", "-v", help="Show every step of a long plan, or all of a long list."
    ),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Reverse an operation that changed files.

    With no ID: your own last operation if it is less than an hour old, and else the last one,
    which may be the daemon's. It refuses where that would discard a newer edit.

    Examples:
      ccmemd undo
      ccmemd undo --list
      ccmemd undo 12
      ccmemd undo --complete
    """
    if listing and (operation is not None or complete):
        raise typer.BadParameter("--list takes neither an ID nor --complete")
    if as_json and not listing:
        raise typer.BadParameter("--json goes with --list")
    if listing:
        with opening.open_index(cached=True) as reader:
            operations = all_operations(reader)
        if as_json:
            masking.print_json([one.as_json() for one in operations])
        else:
            _print_list(operations, everything=verbose)
        return
    with opening.open_index(fresh=True) as reader:
        plan = plan_undo(reader, operation, complete=complete)
    confirm.carry_out(plan, dry_run=dry_run, yes=yes, verbose=verbose)


def _print_list(operations: list[Operation], *, everything: bool) -> None:
    if not operations:
        output.say("No operation is on record.")
        return
    shown = operations if everything else operations[:_MOST_LISTED]
    rows = [
        [
            str(one.id),
            times.ago(one.at),
            "ccmemd" if one.is_automatic else "you",
            one.state,
            masking.masked(one.summary),
        ]
        for one in shown
    ]
    output.table(["ID", "When", "By", "State", "Operation"], rows, right=[0])
    if len(shown) < len(operations):
        output.say(f"And {len(operations) - len(shown):,} older. --verbose lists them.")
