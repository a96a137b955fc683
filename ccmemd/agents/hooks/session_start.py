"""What a starting session is told. It waits for this, so heavy modules load only at need."""

import contextlib
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...attention.concern import Concern
from ...attention.gathering import concerns_at_start
from ...attention.kinds.moved import MOVED, REPLACED
from ...attention.kinds.overflow import cut_off_in
from ...attention.situation import Situation
from ...errors import Failure
from ...index.read import Reader, Store
from ...projects.project import ProjectState
from ...text.display import printable, short_path
from .answers import Answer
from .events import Start
from .saying_once import mark_as_told
from .time_limits import need_time
from .unscanned import may_hide_an_accident

if TYPE_CHECKING:
    from ...config import Config

_RELINK_SECONDS = 30.0
_SCAN_SECONDS = 8.0
_NOTICE_SECONDS = 2.0


def answer(start: Start) -> Iterator[Answer]:
    """Yield the greeting, if there is one. Work that can wait follows it."""
    found = _concerns_in(start.directory, start.store)
    if not found:
        return
    # After a compaction the user has been told already, but the model has lost what it was told.
    is_new = start.source != "compact"
    relinked = None
    if is_new and any(concern.kind in (MOVED, REPLACED) for concern in found):
        relinked = _relink_if_wanted(start, found)
        found = _concerns_in(start.directory, start.store)
    if relinked:
        yield Answer(for_user=relinked)
    urgent = [concern for concern in found if concern.kind.is_urgent]
    news = _first_untold(urgent, start) if is_new else None
    if news:
        command = news.best_command
        yield Answer(
            f"{news.message} Run: {command.typed}" if command else news.message,
            printable(news.for_model or _for_model(news)),
        )
    # The model starts afresh, so it hears of a lasting state in every session.
    lasting = next((concern for concern in urgent if not concern.episode), None)
    if lasting and lasting is not news:
        # `for_model` may ask the model to tell the user, who should hear it only once.
        was_told_earlier = is_new and news is None
        text = _for_model(lasting) if was_told_earlier else lasting.for_model or lasting.message
        yield Answer(for_model=printable(text))
    for concern in found:
        if not concern.kind.is_urgent:
            yield Answer(for_model=printable(concern.for_model))
    if relinked:
        _send_notice()


def _concerns_in(directory: str, memory: str) -> list[Concern]:
    """The folder's urgent concerns, and those that are for the model."""
    with contextlib.suppress(Failure, sqlite3.DatabaseError):
        with Reader() as reader:
            situation = Situation.in_folder(reader, directory, memory)
            stores = situation.stores_in(ProjectState.IN_USE)
            if not stores or not may_hide_an_accident(reader, stores[0]):
                return _to_tell(situation)
        # Only a scan can tell an accident from a purge or a rewind.
        need_time(_SCAN_SECONDS)
        from ...refresh import opening

        with contextlib.suppress(Failure, OSError):
            opening.rescan()
        with Reader() as reader:
            return _to_tell(Situation.in_folder(reader, directory, memory))
    return cut_off_in(directory, memory)  # this one needs no index


def _to_tell(situation: Situation) -> list[Concern]:
    return [
        concern
        for concern in concerns_at_start(situation)
        if concern.for_model or (concern.store and not concern.store.pinned)
    ]


def _first_untold(urgent: list[Concern], start: Start) -> Concern | None:
    """The one concern to tell the user of, which is hereby told. It stands for all of its kind."""
    for kind in dict.fromkeys(concern.kind for concern in urgent):
        alike = [concern for concern in urgent if concern.kind is kind]
        if not alike[0].episode:
            alike = alike[:1]  # each has a command of its own
        untold = [concern for concern in alike if _is_untold(concern, start)]
        if untold:
            return untold[0].summarised if len(untold) > 1 else untold[0]
    return None


def _is_untold(concern: Concern, start: Start) -> bool:
    if not concern.episode and not start.session:
        return True  # the hook was run by hand, to see how things stand
    folder = concern.store.folder if concern.store else ""
    episode = concern.episode or str(concern.moved or concern.message)
    return mark_as_told(concern.kind.name, folder, episode)


def _for_model(concern: Concern) -> str:
    if concern.best_command is None:
        return concern.message
    return f"{concern.message} The user has been told to run `{concern.best_command.typed}`."


def _relink_if_wanted(start: Start, found: list[Concern]) -> str | None:
    """Give the folder its own notes if `relink.auto` is set, and return what to tell the user."""
    from ... import config as configuration

    done = []
    with contextlib.suppress(Failure, OSError):  # the concern still stands
        config = configuration.load()
        if not config.relink_auto:
            return None
        need_time(_RELINK_SECONDS)  # the imports alone take a while on a busy machine
        for concern in found:
            if concern.kind is REPLACED and concern.store:
                done.append(_hand_over(config, concern.store))
        done.append(_bring_along(config, start))
    return " ".join(filter(None, done)) or None


def _hand_over(config: "Config", store: Store) -> str | None:
    from ...relink.automatic import hand_over_for_session

    if not hand_over_for_session(config, store):
        return None
    return (
        f"this folder starts without the notes of the project that moved from here to "
        f"{short_path(store.moved_to or '')}, which has them. {_way_back(store)}"
    )


def _bring_along(config: "Config", start: Start) -> str | None:
    from ...relink.automatic import relink_for_session
    from ...relink.left_behind import stayed_behind

    with Reader() as reader:
        waiting = stayed_behind(reader, start.directory, start.store)
    done = relink_for_session(config, waiting) if waiting else []
    if not done:
        return None
    store, _ = done[0]
    with Reader() as reader:
        notes = Situation(reader).notes_in_words(store)
    return f"brought {notes} along from {store.label}. {_way_back(store)}"


def _way_back(store: Store) -> str:
    from ...index.read.relinks import past_relinks

    with Reader() as reader:
        relinks = [one for one in past_relinks(reader) if one.store_id == store.id]
    undo = f"ccmemd undo {relinks[-1].operation_id}" if relinks else "ccmemd undo"
    return f"`{undo}` reverses it."


def _send_notice() -> None:
    from ... import config as configuration
    from ...notices.delivery import deliver_now
    from ...refresh import daemon_state

    need_time(_NOTICE_SECONDS)
    if not daemon_state.read():
        deliver_now(configuration.load(), only="relinked")
