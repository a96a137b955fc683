"""`forget`: working out the erasure of a note, a text or a session, and carrying it out."""

from collections.abc import Sequence

from ..index.read import Reader, Store
from ..mirror import forget_warnings
from . import conversations, scrub, turns
from .by_exclusion import ExclusionErasure
from .by_note import NoteErasure
from .by_text import TextErasure
from .conversations import SessionErasure
from .shared_text import ByteRange, text_at

AnyErasure = NoteErasure | TextErasure | SessionErasure | ExclusionErasure


def of_notes(reader: Reader, store: Store, file: str | None) -> NoteErasure:
    """The erasure of one note or, with no file, of all the notes of a project."""
    erasure = NoteErasure(reader, store, file)
    which = "the edits and messages that wrote or quote this, and the prompts that led to them"
    conversations.include_turns(erasure, turns.about_notes(reader, erasure), which)
    erasure.warnings += forget_warnings.of_notes(erasure.folders, erasure.files)
    return erasure


def of_texts(reader: Reader, texts: Sequence[str], places: Sequence[ByteRange]) -> TextErasure:
    """The erasure of whatever holds a text that was typed, or that a warning pointed at."""
    erasure = TextErasure(reader, [*texts, *(text_at(reader, place) for place in places)])
    conversations.include_turns(
        erasure, turns.holding_text(reader, erasure), "each message with it"
    )
    erasure.warnings += forget_warnings.of_text(erasure.is_in)
    return erasure


def of_excluded(reader: Reader) -> ExclusionErasure:
    """The erasure of all that was copied of the excluded projects before they were excluded."""
    erasure = ExclusionErasure(reader)
    erasure.warnings += forget_warnings.of_notes(erasure.last_events, None)
    return erasure


def erase(erasure: AnyErasure) -> None:
    try:
        conversations.erase_from_copies(erasure)
        if isinstance(erasure, SessionErasure):
            scrub.erase_session(erasure.session)
        elif isinstance(erasure, ExclusionErasure):
            scrub.erase_excluded(erasure)
        else:
            scrub.erase(erasure)
    finally:
        conversations.erase_stray_vectors()
