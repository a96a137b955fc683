"""Erasing kept content, so that no byte of it stays in any file of ours."""

import contextlib
import functools
import glob
import json
import os
from collections.abc import Callable

from .. import locations
from ..claude.files import MEMORY_INDEX, read_regular
from ..index import backups, contents
from ..index.database import Backup, Index
from ..index.write import authors, dismissals
from ..index.write import erasure as write
from ..search import derived
from .by_exclusion import ExclusionErasure
from .by_note import NoteErasure
from .by_text import TextErasure

_READER_PATIENCE = 15  # seconds


def erase(erasure: NoteErasure | TextErasure) -> None:
    """Erase notes or texts from the index and its backups.

    It scrubs even if nothing is left to erase, so running it again ends an interrupted run.
    """
    try:
        _in_every_index(lambda index: _scrub(index, erasure))
    finally:
        if isinstance(erasure, TextErasure):
            _delete_pending_syncs(erasure.is_in)


def erase_session(session: str) -> None:
    """Erase a session's prompts from the index and its backups."""

    def drop_prompts(index: Index) -> None:
        with index.erasing(_READER_PATIENCE) as db:
            authors.drop_session_prompts(db, session)

    try:
        _in_every_index(drop_prompts)
    finally:
        _delete_pending_syncs(lambda saved: session in saved)


def erase_excluded(erasure: ExclusionErasure) -> None:
    """Erase what was copied of excluded projects from the index and its backups."""

    def drop_copies(index: Index) -> None:
        with index.erasing(_READER_PATIENCE) as db:
            for folder, last_event in erasure.last_events.items():
                covers = functools.partial(_is_no_later, last_event)
                write.drop_versions(db, folder, covers)
                authors.drop_note_prompts(db, folder, covers)
            for session in erasure.sessions | authors.sessions_in(db, erasure.has_path):
                authors.drop_session_prompts(db, session)
            write.drop_undo_data(db, erasure.erases_step)
            write.drop_names(db, erasure.erases_name, erasure.erases_path, erasure.without_names)
            contents.drop_unreferenced(db)

    try:
        _in_every_index(drop_copies)
    finally:
        _delete_pending_syncs(erasure.is_named_in)


def _is_no_later(last_event: float, _file: str, event_id: float) -> bool:
    return event_id <= last_event


def _in_every_index(scrub: Callable[[Index], None]) -> None:
    try:
        with Index() as index, index.locked():
            for backup in backups.existing(index.file):
                if os.path.getsize(backup) and backups.is_sound(backup):
                    scrub(Backup(backup))
                else:
                    os.unlink(backup)
            for file in [*backups.set_aside(index.file), *backups.leftovers(index.file)]:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(file)
            scrub(index)
    finally:
        # Last: by now no reader has a snapshot from which a search table could be filled again.
        derived.discard_all_text()


def _scrub(index: Index, erasure: NoteErasure | TextErasure) -> None:
    with index.erasing(_READER_PATIENCE) as db:
        if isinstance(erasure, TextErasure):
            write.drop_text(db, erasure.is_in)
            authors.drop_prompts_holding(db, erasure.is_in)
        else:
            for folder in erasure.folders | erasure.former_folders:
                covers = functools.partial(erasure.covers_in, folder)
                write.drop_versions(db, folder, covers)
                authors.drop_note_prompts(db, folder, covers)
                # Versions of MEMORY.md lose only the note's line: they still restore the others'.
                write.edit_versions(db, folder, MEMORY_INDEX, erasure.without_lines)
            write.drop_undo_data(db, erasure.erases_step)
            authors.drop_prompts_holding(db, erasure.is_quoted_in)
        if isinstance(index, Backup):  # in the index, a dismissal goes with its credential
            dismissals.remove_those_of_secrets(db)
        write.drop_names(db, erasure.erases_name, erasure.erases_path, erasure.without_names)
        contents.drop_unreferenced(db)


def _delete_pending_syncs(is_erased: Callable[[str], bool]) -> None:
    """Delete the saved requests of `sync` that quote what is erased.

    Without its saved request, an event's id still guards against a repeat.
    """
    for file in glob.glob(f"{glob.escape(locations.data_folder())}/sync/*"):
        with contextlib.suppress(FileNotFoundError, ValueError):
            saved = json.loads(read_regular(file))
            if is_erased(json.dumps(saved, ensure_ascii=False)):
                os.unlink(file)
