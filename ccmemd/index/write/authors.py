"""Recording who made each change, and erasing the prompts that were kept for it."""

from collections.abc import Callable, Iterable, Mapping

from sqlalchemy import ColumnElement, Connection, inspect, select, update

from ...claude.resuming import Bookmark
from .. import bulk
from ..database import set_mark
from ..read.authors import CURSOR_MARK, Author, WritingSession
from ..schema import Name, authors, call_readings, file_events, prompts, stores

_IS_WANTED = """SELECT 1 FROM authors JOIN file_events e ON e.id = event_id
    JOIN stores s ON s.id = e.store_id
    WHERE event_id = ? AND is_sought AND s.excluded_by IS NULL AND e.withheld IS NULL"""


def save_makers(
    connection: Connection, found: Mapping[int, Author], sought: set[int], *, through: int
) -> None:
    rows = [
        {"event_id": one, "maker": maker, "origin": origin, "is_sought": one in sought}
        for one, (maker, origin, _) in found.items()
    ]
    bulk.put(connection, authors, rows)
    set_mark(connection, CURSOR_MARK, through)


def save_session(
    connection: Connection, event_id: int, session: WritingSession, position: int, at: float
) -> None:
    """A prompt is kept once, so one that was forgotten stays so when it leads to more changes."""
    run = bulk.driver(connection).execute
    place = (session.id, position, at)
    if not run(_IS_WANTED, (event_id,)).fetchall():
        return
    run(
        """INSERT OR IGNORE INTO prompts (session, position, at, title, text, directory)
        VALUES (?, ?, ?, ?, ?, ?)""",
        (*place, session.title, session.prompt, Name.stored(session.directory)),
    )
    run(
        """UPDATE authors SET is_sought = 0, prompt_id = (
            SELECT id FROM prompts WHERE session = ? AND position = ? AND at = ?
        ) WHERE event_id = ?""",
        (*place, event_id),
    )


def stop_seeking(connection: Connection, event_ids: Iterable[int]) -> None:
    statement = "UPDATE authors SET is_sought = 0 WHERE event_id = ?"
    bulk.driver(connection).executemany(statement, ((one,) for one in event_ids))


def save_readings(connection: Connection, readings: Mapping[str, tuple[Bookmark, object]]) -> None:
    rows = [
        place._asdict() | {"path": path, "mark": place.mark.hex(), "outline": outline}
        for path, (place, outline) in readings.items()
    ]
    bulk.put(connection, call_readings, rows)


def drop_session_prompts(db: Connection, session: str) -> None:
    """Drop a session's prompts and title from an index or a backup. Its changes keep its id."""
    if _keeps_prompts(db):
        _blank(db, prompts.c.session == session)


def sessions_in(db: Connection, is_meant: Callable[[str], bool]) -> set[str]:
    """The sessions with a kept prompt whose folder `is_meant` takes."""
    if not _keeps_prompts(db):
        return set()
    rows = db.execute(select(prompts.c.session, prompts.c.directory).distinct())
    return {session for session, directory in rows if directory and is_meant(directory)}


def drop_prompts_holding(db: Connection, is_in: Callable[[str], bool]) -> None:
    if _keeps_prompts(db):
        for column in prompts.c["title", "text", "directory"]:
            for text in set(db.scalars(select(column).where(column.is_not(None)))):
                if is_in(text):
                    db.execute(update(prompts).where(column == text).values({column: None}))


def drop_note_prompts(db: Connection, folder: str, covers: Callable[[str, float], bool]) -> None:
    """Drop the prompts that led to the changes that `covers` takes, by file and event id.

    The other notes that those prompts led to lose them too.
    """
    if not _keeps_prompts(db):
        return
    query = select(authors.c.event_id, file_events.c.file, prompts.c.id, prompts.c.session)
    query = query.select_from(authors.join(file_events).join(stores))
    query = query.outerjoin(prompts, prompts.c.id == authors.c.prompt_id)
    rows = db.execute(query.where(stores.c.folder == folder)).all()
    rows = [row for row in rows if covers(row.file, row.event_id)]
    stop_seeking(db, (row.event_id for row in rows))
    for prompt_id, session in {(row.id, row.session) for row in rows if row.id}:
        _blank(db, prompts.c.id == prompt_id)
        db.execute(update(prompts).filter_by(session=session).values(title=None))


def _blank(db: Connection, which: ColumnElement[bool]) -> None:
    db.execute(update(prompts).where(which).values(title=None, text=None))


def _keeps_prompts(db: Connection) -> bool:
    """A backup keeps the schema that it was made with."""
    return inspect(db).has_table(prompts.name)
