"""`note`, which reads notes, or writes or retires them with their lines in MEMORY.md."""

from enum import StrEnum
from typing import Annotated

import typer

from ccmemd.checks.making_room import make_room
from ccmemd.notes import editing, reading
from ccmemd.projects.naming import find_destination, find_store_and_note
from ccmemd.refresh import opening

from .. import options
from ..confirm import carry_out
from ..render import notes_view, output

_NOTE_HELP = "Its file, its path or its name."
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
        plan = make_room(editing.plan_addition(target, " ".join(text), note_type), reader)
    carry_out(plan, dry_run=dry_run, yes=yes)


def remove(
    notes: Annotated[list[str], typer.Argument(metavar="NOTE...", help=_NOTE_HELP)],
    store: StoreOption = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Retire notes, and take their lines out of MEMORY.md. A copy is kept.

    Examples:
      ccmemd note remove staging-database.md
      ccmemd note remove build-tool old-plan --store my-app --dry-run
    """

    with opening.open_index(fresh=True) as reader:
        here = options.here()
        wanted = editing.notes_with_stores(reader, notes, store, here)
        plan = editing.plan_removals(reader, wanted, here)
    carry_out(plan, dry_run=dry_run, yes=yes)


def list_(
    store: Annotated[
        str | None, options.store_argument("Default: this folder's store, or else every store.")
    ] = None,
    note_type: Annotated[
        NoteType | None, typer.Option("--type", case_sensitive=False, help="Only this type.")
    ] = None,
    every: bool = options.flag("--all", "Every store."),
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """List notes, the newest first.

    Examples:
      ccmemd note list my-app
      ccmemd note list --all --type feedback
    """
    if every and store is not None:
        raise typer.BadParameter("give either STORE or --all")
    with opening.open_index(cached=cached) as reader:
        stores = reading.stores_to_list(reader, store, options.here(), every=every)
        notes = reading.list_notes_of(reader, stores, note_type)
    if as_json:
        output.print_json([note.as_json() for note in notes])
    else:
        notes_view.show_list(notes)


def show(
    store: options.Store,
    note: str | None = options.word("NOTE", _NOTE_HELP),
    version: options.Version = None,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Print a note, a deleted one too, or any version of it that is kept.

    Examples:
      ccmemd note show my-app build-tool
      ccmemd note show my-app MEMORY.md --version v12
    """
    with opening.open_index(cached=cached) as reader:
        found, file = find_store_and_note(reader, store, note, options.here())
        if file is None:
            raise typer.BadParameter("name a note too: `ccmemd note list` shows them")
        shown = reading.show_note(reader, found, file, version)
    if as_json:
        output.print_json(shown.as_json())
    else:
        notes_view.show_text(shown)


SUBCOMMANDS = [list_, show, add, remove]
