"""Write or retire a note together with its line in MEMORY.md."""

from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.locations import absolute
from ccmemd.notes import editing
from ccmemd.projects.loaded import Destination
from ccmemd.projects.naming import find_destination, store_holding
from ccmemd.refresh import opening

from .. import options
from ..confirm import carry_out

StoreOption = Annotated[str | None, options.store_option("Default: this folder's store.")]


class NoteType(StrEnum):
    USER = "user"
    FEEDBACK = "feedback"
    PROJECT = "project"
    REFERENCE = "reference"


def add(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="What Claude should know.")],
    note_type: Annotated[
        NoteType, typer.Option("--type", case_sensitive=False, help="What it is about.")
    ] = NoteType.PROJECT,
    store: StoreOption = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Write a note, and add its line to MEMORY.md.

    Examples:
      ccmemd note add "Staging is rebuilt every Monday"
      ccmemd note add "Use pnpm, never npm" --type feedback --store my-app
    """

    with opening.open_index(fresh=True) as reader:
        target = find_destination(reader, store, options.here())
    carry_out(editing.plan_addition(target, " ".join(text), note_type), dry_run=dry_run, yes=yes)


def remove(
    note: Annotated[str, typer.Argument(metavar="NOTE", help="Its file, its path or its name.")],
    store: StoreOption = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Retire a note, and take its line out of MEMORY.md. A copy is kept.

    Examples:
      ccmemd note remove staging-database.md
      ccmemd note remove build-tool --store my-app --dry-run
    """

    with opening.open_index(fresh=True) as reader:
        here = options.here()
        holder = store_holding(reader, absolute(note, here)) if store is None else None
        target = Destination.of(holder[0]) if holder else find_destination(reader, store, here)
        plan = editing.plan_removal(reader, target, holder[1] if holder else note, here)
    carry_out(plan, dry_run=dry_run, yes=yes)


SUBCOMMANDS = [add, remove]
