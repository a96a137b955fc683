"""`forget`."""

from typing import Annotated

import typer

from ccmemd.index.selection import find_store

from .. import changing, opening, options, output


def forget(
    store: options.Store,
    file: Annotated[str | None, typer.Argument(metavar="FILE", help="Default: all.")] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Erase the versions that ccmemd keeps of a note or a store.

    Nothing of them remains in the index, its backups, search tables or undo data. Delete or edit
    the note first: one that is still on disk is kept again.

    Examples:
      ccmemd forget my-app deploy-keys.md
      ccmemd forget ~/src/client-work --dry-run
    """
    from ccmemd.index.database import Index
    from ccmemd.recovery.forget import plan_erasure
    from ccmemd.recovery.scrub import erase

    with opening.open_index(fresh=True) as reader:
        erasure = plan_erasure(reader, find_store(reader, store), file)
    output.say(output.Styled(erasure.summary, "bold"))
    changing.print_remarks(erasure.remarks, erasure.warnings)
    if changing.agreed(dry_run=dry_run, yes=yes):
        with Index() as index:
            erase(erasure, index)
        output.say("Erased.")
