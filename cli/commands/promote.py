"""`promote`: from a private note to the repository's instruction file."""

from typing import Annotated

import typer

from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening

from .. import options
from ..confirm import carry_out


def promote(
    store: options.Store,
    note: Annotated[
        str, typer.Argument(metavar="NOTE", help="A file name, a title, or a unique part of one.")
    ],
    into: str | None = options.text("--into", "FILE", "Default: the file that Claude Code loads."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Add a note to the repository's AGENTS.md or CLAUDE.md, where cloud sessions see it too.

    It goes under "## Repo-specific additions", once. A note that holds a secret is refused.

    Examples:
      ccmemd promote my-app build-tool
      ccmemd promote my-app build-tool.md --into ~/src/my-app/CLAUDE.md
    """
    from ccmemd.notes.promote import plan_promotion

    with opening.open_index(fresh=True) as reader:
        plan = plan_promotion(
            reader, find_store(reader, store, options.here()), note, into, options.here()
        )
    carry_out(plan, dry_run=dry_run, yes=yes)
