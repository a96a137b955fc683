"""`restore`."""

import re
from typing import Annotated

import typer

from ccmemd.index.selection import find_store

from .. import changing, opening, options


def _parse_version(text: str) -> int:
    if not (match := re.fullmatch(r"[vV]?([0-9]{1,18})", text.strip())):
        raise ValueError(f"{text!r} is not a version: write one as `ccmemd log` shows it, like v12")
    return int(match[1])


def restore(
    store: options.Store,
    file: Annotated[str | None, typer.Argument(metavar="FILE", help="One note.")] = None,
    version: Annotated[
        int | None,
        typer.Option(
            "--version",
            parser=options.checked(_parse_version),
            metavar="VERSION",
            help="This version, as `ccmemd log` shows it.",
        ),
    ] = None,
    at: Annotated[
        float | None, options.moment_option("--at", "As it was then: 2h, or a date.", end=True)
    ] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Bring back lost notes, or earlier versions.

    With STORE alone: the notes that were lost last, with their lines in MEMORY.md. With FILE:
    that note, or its previous version if it is still there. No note is ever deleted.

    Examples:
      ccmemd restore my-app
      ccmemd restore my-app build-tool.md --version v12
      ccmemd restore my-app --at '2026-12-24 18:00'
    """
    from ccmemd.recovery.restore import Restorer

    if version is not None and at is not None:
        raise typer.BadParameter("give either --version or --at")
    with opening.open_index(fresh=True) as reader:
        restorer = Restorer(reader, find_store(reader, store))
        if version is not None:
            plan = restorer.version(file, version)
        elif at is not None:
            plan = restorer.moment(file, at)
        else:
            plan = restorer.latest_loss() if file is None else restorer.note(file)
    changing.carry_out(plan, dry_run=dry_run, yes=yes)
