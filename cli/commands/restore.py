"""The `restore` command, which brings back lost notes and earlier versions."""

from typing import Annotated

import typer

from ccmemd.projects.naming import find_targets
from ccmemd.refresh import opening
from ccmemd.restore.restorer import plan_restoration

from .. import confirm, options


def restore(
    store: options.Store,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Notes, or further stores.")
    ] = None,
    version: options.Version = None,
    at: float | None = options.moment("--at", "As it was then: 2h, or a date.", end=True),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Bring back lost notes, or earlier versions.

    With STORE alone: the notes that were lost last, with their lines in MEMORY.md. With FILE:
    that note, or its previous version if it is still there. No note is ever deleted.

    Examples:
      ccmemd restore my-app
      ccmemd restore my-app build-tool.md --version v12
      ccmemd restore my-app build-tool.md staging.md
      ccmemd restore my-app --at '2026-12-24 18:00'
    """
    if version is not None and at is not None:
        raise typer.BadParameter("give either --version or --at")
    if version is not None and files and len(files) > 1:
        raise typer.BadParameter("a version belongs to one note")
    with opening.open_index(fresh=True) as reader:
        targets = find_targets(reader, [store, *(files or ())], options.here())
        plan = plan_restoration(reader, targets, version, at)
    confirm.carry_out(plan, dry_run=dry_run, yes=yes)
