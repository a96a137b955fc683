"""The `promote` command, which copies a private note into an instruction file."""

from typing import Annotated

import typer

from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening

from .. import options
from ..confirm import carry_out


def promote(
    store: options.Store,
    notes: Annotated[
        list[str],
        typer.Argument(metavar="NOTE...", help="A file name, a title, or a unique part of one."),
    ],
    into: str | None = options.text("--into", "FILE", "Default: the file that Claude Code loads."),
    is_global: bool = options.flag("--global", "Into your own CLAUDE.md, for every project."),
    retire: bool = options.flag("--retire", "Remove the note; with --global, its copies too."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Add a note to the repository's AGENTS.md or CLAUDE.md, where cloud sessions see it too.

    It goes under "## Repo-specific additions", once. A note that holds a secret is refused.

    Examples:
      ccmemd promote my-app build-tool
      ccmemd promote my-app build-tool.md --into ~/src/my-app/CLAUDE.md
      ccmemd promote my-app use-pnpm short-commits --global --retire
    """
    from ccmemd.mirror.mirrored_stores import mirrored_store_ids
    from ccmemd.notes.promote import plan_promotions

    if is_global and into is not None:
        raise typer.BadParameter("give either --into or --global")
    with opening.open_index(fresh=True) as reader:
        here = options.here()
        found = find_store(reader, store, here)
        mirrored = mirrored_store_ids(reader) if is_global and retire else set()
        plan = plan_promotions(
            reader,
            found,
            notes,
            here,
            into=into,
            is_global=is_global,
            retire=retire,
            mirrored=mirrored,
        )
    carry_out(plan, dry_run=dry_run, yes=yes)
