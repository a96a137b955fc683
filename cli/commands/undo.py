"""`undo`."""

from ccmemd.plans import journal
from ccmemd.refresh import opening

from .. import confirm, options


def undo(
    complete: bool = options.flag("--complete", "Finish an interrupted operation instead."),
    verbose: options.Verbose = False,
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
        plan = journal.plan_undo(reader, complete=complete)
    confirm.carry_out(plan, dry_run=dry_run, yes=yes, verbose=verbose)
