"""`undo`."""

from typing import Annotated

import typer

from ccmemd import times
from ccmemd.errors import Failure
from ccmemd.plans import journal

from .. import changing, opening, options


def undo(
    complete: Annotated[
        bool, typer.Option("--complete", help="Finish an interrupted operation instead.")
    ] = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Reverse the last operation that changed files.

    Run it again for the one before. It refuses where that would discard a newer edit.

    Examples:
      ccmemd undo
      ccmemd undo --complete
    """
    with opening.open_index(fresh=True) as reader:
        last = journal.last_operation(reader)
        if complete and not (last and last.was_interrupted):
            raise Failure("the last operation was not interrupted, so there is nothing to complete")
        if last is None:
            raise Failure("there is nothing to undo")
        plan = (journal.completing if complete else journal.undoing)(reader, last)
    how = "was interrupted" if last.stage is journal.Stage.APPLYING else "ran"
    plan.remarks.append(f"That operation {how} {times.ago(last.at)}.")
    changing.carry_out(plan, dry_run=dry_run, yes=yes)
