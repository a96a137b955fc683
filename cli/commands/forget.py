"""The `forget` command, which erases what ccmemd keeps."""

import getpass
import os
import sys
from typing import Annotated

import typer

from ccmemd.forget import shared_text
from ccmemd.projects.naming import find_store_and_note
from ccmemd.refresh import opening

from .. import confirm, options
from ..render import masking, output, plan_view


def forget(
    store: Annotated[str | None, options.store_argument()] = None,
    file: str | None = options.word("FILE", "Default: all."),
    text: str | None = options.text(
        "--text", "TEXT", "Whatever holds this. - asks, or reads stdin."
    ),
    text_at: str | None = options.text(
        "--text-at", "PLACES", "The text that a warning pointed at."
    ),
    session: str | None = options.text(
        "--session", "ID", "A conversation, by its id or the start of it."
    ),
    excluded: bool = options.flag("--excluded", "All that was copied of excluded projects."),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Erase the versions that ccmemd keeps of a note, a store, a text or a session.

    Nothing of them remains in the index, its backups, search tables, undo data or kept
    conversations. Delete or edit the note first: one that is still on disk is kept again.
    --text works across all stores.

    Examples:
      ccmemd forget my-app deploy-keys.md
      ccmemd forget ~/src/client-work --dry-run
      ccmemd forget --text -
      ccmemd forget --session 3f2a9c1e
      ccmemd forget --excluded
    """
    from ccmemd.forget import forgetting
    from ccmemd.forget.conversations import SessionErasure

    is_by_text = text is not None or text_at is not None
    if [store is not None, is_by_text, session is not None, excluded].count(True) != 1:
        raise typer.BadParameter(
            "give either STORE or --text, which works across all stores, or --session or --excluded"
        )
    places = [] if text_at is None else options.checked(shared_text.parse_places)(text_at)
    if text == "-":
        text = _read_text()
    erasure: forgetting.AnyErasure
    with opening.open_index(fresh=True) as reader:
        if session is not None:
            erasure = SessionErasure(reader, session)
        elif excluded:
            erasure = forgetting.of_excluded(reader)
        elif is_by_text:
            erasure = forgetting.of_texts(reader, [] if text is None else [text], places)
        else:
            named = find_store_and_note(reader, store, file, options.here(), ever_listed=True)
            erasure = forgetting.of_notes(reader, *named)
    output.say(output.Styled(masking.masked(erasure.summary), "bold"))
    plan_view.print_remarks(erasure.remarks, erasure.warnings)
    if confirm.agreed(dry_run=dry_run, yes=yes):
        forgetting.erase(erasure)
        output.say("Erased, but for what the warnings name." if erasure.warnings else "Erased.")


def _read_text() -> str:
    if confirm.has_terminal():
        try:
            return getpass.getpass("Text to forget (not shown): ")
        except EOFError:
            return ""
    return os.fsdecode(sys.stdin.buffer.read()) if sys.stdin else ""
