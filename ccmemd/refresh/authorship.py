"""The follower behind `review`: who made each change, and how many changes wait.

SQLAlchemy is imported only once there is something to save, since commands catch up here too.
"""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ..index.read import Reader, authors, reviews
from ..index.read.authors import Author, Maker, PlacedEvent, WritingSession
from ..text.times import DAY, MINUTE
from . import forgotten

if TYPE_CHECKING:
    from ..index.database import Index

_BATCH = 500  # events
_SLICE_SECONDS = 0.02
# A call's result reaches its transcript after the note is written, and a hook can hold it back.
_SOUGHT_FOR = 10 * MINUTE
_TRANSCRIPTS_LAST = 30 * DAY


def catch_up(index: "Index", *, everywhere: bool) -> Iterator[None]:
    """Find who made the new changes.

    Unless `everywhere`, only the transcripts beside the stores that just changed are read.
    """
    return _in_slices(_steps(lambda: index, everywhere=everywhere))


def catch_up_now() -> None:
    """Catch up inside a command, since a daemon reads grown transcripts only at its next scan."""
    _run(functools.partial(_steps, everywhere=True, count=False))


def recount_now() -> None:
    _run(_recount)


def _run(steps: Callable[[Callable[[], "Index"]], Iterator[None]]) -> None:
    with contextlib.ExitStack() as stack:

        @functools.cache
        def index() -> "Index":
            from ..index.database import Index

            return stack.enter_context(Index())

        for _ in steps(index):
            pass


def _steps(index: Callable[[], "Index"], *, everywhere: bool, count: bool = True) -> Iterator[None]:
    folders: set[str] = set()
    while _examine_batch(index, folders):
        yield
    if count:
        yield from _recount(index)
    if everywhere or folders:
        yield from _seek_sessions(index, None if everywhere else sorted(folders))


def _examine_batch(index: Callable[[], "Index"], folders: set[str]) -> bool:
    """Record who made the next batch of events, and return whether that batch was full.

    Going on until no event is left would never end while notes are written without a pause.
    The project folders whose transcripts may tell more are added to `folders`.
    """
    with Reader() as reader:
        if not authors.unexamined(reader, 1):
            return False
    from ..index.write import authors as write
    from ..index.write.reviews import outdate
    from ..notes.makers import makers_of

    with index().write() as connection, Reader() as reader:
        events = authors.unexamined(reader, _BATCH)
        if not events:
            return False
        makers = makers_of(reader, events)
        made = [event for event in events if event.id in makers]
        sought = [event for event in made if _may_be_in_a_transcript(event, makers[event.id])]
        sought_ids = {event.id for event in sought}
        write.save_makers(connection, makers, sought_ids, through=events[-1].id)
        outdate(connection, {event.store_id for event in made})
    folders.update(f"{one.root}/projects/{one.project}" for one in sought if one.project)
    return len(events) == _BATCH


def _may_be_in_a_transcript(event: PlacedEvent, author: Author) -> bool:
    is_recent = event.at > time.time() - _TRANSCRIPTS_LAST
    return is_recent and author.maker is Maker.OUTSIDE and event.event in ("created", "modified")


def _recount(index: Callable[[], "Index"]) -> Iterator[None]:
    with Reader() as reader:
        outdated = reviews.outdated_backlogs(reader)
        if not outdated:
            return
        from ..index.write.reviews import Backlog, outdate, save_backlogs
        from ..notes.net_changes import NetChanges, real_changes

        net = NetChanges(reader)
        counts = []
        instead = set()  # the stores under which the changes of outdated ones are shown
        for store_id, stamp in outdated.items():
            notes = []
            store = reader.store(store_id)
            if store and net.standing_for(store).id != store_id:
                instead.add(net.standing_for(store).id)
            elif store:
                for note in net.each_note(store):
                    notes.append(note._replace(before=None, after=None))
                    yield
            oldest = min((note.first_at for note in notes), default=None)
            counts.append(Backlog(len(real_changes(notes)), oldest, stamp, store_id))
    instead -= outdated.keys()
    with index().write() as connection:
        save_backlogs(connection, counts)
        outdate(connection, instead)
    if instead:
        yield from _recount(index)


def _seek_sessions(index: Callable[[], "Index"], folders: list[str] | None) -> Iterator[None]:
    with Reader() as reader:
        seconds = authors.sought_seconds(reader)
        if not seconds:
            return
        from ..notes.attribution import CallSearch, every_project_folder

        hopeless = []
        if folders is None:
            hopeless = authors.sought_far_from(reader, time.time(), _SOUGHT_FOR)
            folders = every_project_folder(reader)
        search = CallSearch(reader, seconds)
        yield from search.run(folders)
    readings = search.new_readings()
    if readings or search.found or hopeless:
        from ..index.write import authors as write

        with index().write() as connection:
            for event_id, attribution in search.found.items():
                session, position, at = attribution
                write.save_session(
                    connection, event_id, _without_forgotten(session, at), position, at
                )
            write.stop_seeking(connection, hopeless)
            write.save_readings(connection, readings)


def _without_forgotten(session: WritingSession, at: float) -> WritingSession:
    """The session without what `forget` erased, which its transcript may still have."""
    if session.id in forgotten.sessions():
        return session._replace(title=None, prompt=None)
    title_key = forgotten.turn_key(session.id, None, forgotten.TITLE, session.title or "")
    if title_key in forgotten.turns():
        session = session._replace(title=None)
    if forgotten.has_prompt_at(at):
        session = session._replace(prompt=None)
    return session


def _in_slices(steps: Iterator[None]) -> Iterator[None]:
    """Pause often enough that a daemon's next note never waits for long."""
    deadline = time.monotonic() + _SLICE_SECONDS
    for _ in steps:
        if time.monotonic() > deadline:
            yield
            deadline = time.monotonic() + _SLICE_SECONDS
