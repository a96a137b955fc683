"""What a starting session is told. It waits for this, so heavy modules load only at need."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator

from ...attention.concern import Concern
from ...attention.gathering import concerns_at_start
from ...attention.kinds.moved import MOVED
from ...attention.kinds.overflow import cut_off_in
from ...attention.situation import Situation
from ...claude.settings import memory_folder_in_this_shell
from ...errors import Failure
from ...index.read import Reader
from ...locations import default_root
from ...projects.project import ProjectState
from ...text.display import printable
from .answers import Answer
from .events import Start
from .time_limits import need_time

_RELINK_SECONDS = 30.0
_SCAN_SECONDS = 8.0
_NOTICE_SECONDS = 2.0


def answer(start: Start) -> Iterator[Answer]:
    """Yield the greeting, if there is one. Work that can wait follows it."""
    found = _concerns_in(start.directory)
    if not found:
        return
    from .saying_once import mark_as_greeted

    if start.session and not mark_as_greeted(f"{start.session} {start.source}"):
        return
    # After a compaction the user has been told already, but the model has lost what it was told.
    is_new = start.source != "compact"
    relinked = None
    if is_new and any(concern.kind is MOVED for concern in found):
        relinked = _relink_if_wanted(start.directory)
        found = _concerns_in(start.directory)
    if relinked:
        yield Answer(for_user=relinked)
    urgent = _most_urgent(found, is_new)
    if urgent:
        command = urgent.best_command
        for_user = f"{urgent.message} Run: {command.typed}" if command else urgent.message
        yield Answer(for_user if is_new else "", printable(urgent.for_model or _for_model(urgent)))
    for concern in found:
        if not concern.kind.is_urgent:
            yield Answer(for_model=printable(concern.for_model))
    if relinked:
        _send_notice()


def _concerns_in(directory: str) -> list[Concern]:
    """The folder's urgent concerns, and those that are for the model."""
    memory = _memory_of(directory)
    with contextlib.suppress(Failure, sqlite3.DatabaseError):
        with Reader() as reader:
            situation = Situation.in_folder(reader, directory, memory)
            if not _has_unscanned_loss(situation):
                return _to_tell(situation)
        # Only a scan can tell an accident from a purge or a rewind.
        need_time(_SCAN_SECONDS)
        from ...refresh import opening

        with contextlib.suppress(Failure, OSError):
            opening.rescan()
        with Reader() as reader:
            return _to_tell(Situation.in_folder(reader, directory, memory))
    return cut_off_in(directory, memory)  # this one needs no index


def _memory_of(directory: str) -> str:
    return memory_folder_in_this_shell(default_root(), os.path.realpath(directory))


def _to_tell(situation: Situation) -> list[Concern]:
    return [
        concern
        for concern in concerns_at_start(situation)
        if concern.for_model or (concern.store and not concern.store.pinned)
    ]


def _has_unscanned_loss(situation: Situation) -> bool:
    """Whether many of the notes that the index has for the session's store are gone from it."""
    stores = situation.stores_in(ProjectState.IN_USE)
    if not stores:
        return False
    store = stores[0]
    try:
        entries = set(os.listdir(store.folder))
    except FileNotFoundError:
        if os.path.lexists(store.folder):
            return False  # a link into a drive that is away
        entries = set()
    except OSError:
        return False
    notes = [file.file for file in situation.reader.files(store.id) if file.is_note]
    gone = sum(note.partition("/")[0] not in entries for note in notes)
    if not gone:
        return False
    from ...notes.losses import is_many
    from ...refresh import daemon_state

    return is_many(gone, len(notes) - gone) and daemon_state.read() is None


def _most_urgent(found: list[Concern], is_new: bool) -> Concern | None:
    """The one concern to tell of: an event that no session was told of, else a lasting state."""
    urgent = [concern for concern in found if concern.kind.is_urgent]
    for concern in urgent:
        if is_new and concern.episode:
            from .saying_once import mark_as_told

            if mark_as_told(concern):
                return concern
    return next((concern for concern in urgent if not concern.episode), None)


def _for_model(concern: Concern) -> str:
    if concern.best_command is None:
        return concern.message
    return f"{concern.message} The user has been told to run `{concern.best_command.typed}`."


def _relink_if_wanted(directory: str) -> str | None:
    """Relink what was left behind if `relink.auto` is set, and return what to tell the user."""
    from ... import config as configuration

    with contextlib.suppress(Failure, OSError):  # the concern still stands
        config = configuration.load()
        if not config.relink_auto:
            return None
        need_time(_RELINK_SECONDS)  # the imports alone take a while on a busy machine
        from ...index.read.relinks import past_relinks
        from ...relink.automatic import relink_for_session
        from ...relink.left_behind import stayed_behind

        with Reader() as reader:
            waiting = stayed_behind(reader, directory, _memory_of(directory))
        done = relink_for_session(config, waiting)
        if not done:
            return None
        store, _ = done[0]
        with Reader() as reader:
            notes = Situation(reader).notes_in_words(store)
            relinks = [one for one in past_relinks(reader) if one.store_id == store.id]
        undo = f"ccmemd undo {relinks[-1].operation_id}" if relinks else "ccmemd undo"
        return f"brought {notes} along from {store.label}. `{undo}` reverses it."
    return None


def _send_notice() -> None:
    from ... import config as configuration
    from ...notices.delivery import deliver_now
    from ...refresh import daemon_state

    need_time(_NOTICE_SECONDS)
    if not daemon_state.read():
        deliver_now(configuration.load(), only="relinked")
