"""The `restore` command, which brings back lost notes and earlier versions."""

from typing import Annotated

import typer

from ccmemd.projects.naming import find_targets
from ccmemd.refresh import opening
from ccmemd.restore.restorer import plan_restoration

from .. import confirm, options


def restore(
    store: Annotated[str | None, options.store_argument()] = None,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Notes, or further stores.")
    ] = None,
    version: options.Version = None,
    at: float | None = options.moment("--at", "As it was then: 2h, or a date.", end=True),
    session: str | None = options.text(
        "--session", "ID", "A kept conversation, by its id or the start of it."
    ),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Bring back lost notes, earlier versions, or a conversation.

    With STORE alone: the notes that were lost last, with their lines in MEMORY.md. With FILE:
    that note, or its previous version if it is still there. No note is ever deleted. With
    --session: an expired or set-aside conversation, as a transcript that Claude Code can resume.

    Examples:
      ccmemd restore my-app
      ccmemd restore my-app build-tool.md --version v12
      ccmemd restore my-app build-tool.md staging.md
      ccmemd restore my-app --at '2026-12-24 18:00'
      ccmemd restore --session 3f2a9c1e
    """
    if session is not None and store is None and version is None and at is None:
        _restore_conversation(session, dry_run=dry_run, yes=yes)
        return
    if store is None or session is not None:
        raise typer.BadParameter("give either STORE, or --session alone")
    if version is not None and at is not None:
        raise typer.BadParameter("give either --version or --at")
    if version is not None and files and len(files) > 1:
        raise typer.BadParameter("a version belongs to one note")
    with opening.open_index(fresh=True) as reader:
        targets = find_targets(reader, [store, *(files or ())], options.here())
        plan = plan_restoration(reader, targets, version, at)
    confirm.carry_out(plan, dry_run=dry_run, yes=yes)


def _restore_conversation(name: str, *, dry_run: bool, yes: bool) -> None:
    from ccmemd.sessions import catalog
    from ccmemd.sessions.restoring import plan_transcript

    with opening.open_index(fresh=True) as reader:
        catalog.settle_copies(reader)
        plan = plan_transcript(reader, name)
    if confirm.carry_out(plan, dry_run=dry_run, yes=yes):
        with opening.open_index(cached=True) as reader:
            catalog.settle_copies(reader)
