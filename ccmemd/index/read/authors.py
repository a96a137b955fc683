"""Who made each change: ccmemd, another machine, or a session that a transcript names."""

import json
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from ...claude.resuming import Bookmark
from .journal import Stage, StepRow
from .reader import Reader
from .rows import Event

CURSOR_MARK = "authors"  # the last file event whose maker is known


class Maker(StrEnum):
    PLAN = "plan"
    UNDO = "undo"
    MIRROR = "mirror"  # a plan that brought another machine's change
    OUTSIDE = "outside"  # a session, a shell or an editor


class WritingSession(NamedTuple):
    id: str
    title: str | None
    prompt: str | None
    directory: str | None

    def as_json(self) -> dict[str, object]:
        return {"id": self.id, "title": self.title, "prompt": self.prompt}


class Author(NamedTuple):
    maker: Maker
    origin: str | None = None
    session: WritingSession | None = None

    @property
    def is_ours(self) -> bool:
        return self.maker in (Maker.PLAN, Maker.UNDO)


class PlacedEvent(NamedTuple):
    """A note's file event, with what tells who made it."""

    id: int
    store_id: int
    root: str
    project: str | None
    folder: str
    real_folder: str
    file: str
    event: str
    at: float
    digest: str | None
    mtime_ns: int
    on_purpose: bool

    @property
    def path(self) -> str:
        return f"{self.real_folder}/{self.file}"


class DatedStep(NamedTuple):
    row: StepRow
    at: float
    is_undone: bool


_PLACED = """SELECT e.id, e.store_id, r.path, s.project, s.folder,
        coalesce(s.real_folder, s.folder), e.file, e.event, e.at, e.digest,
        coalesce(e.mtime_ns, 0), e.on_purpose
    FROM file_events e JOIN stores s ON s.id = e.store_id JOIN roots r ON r.id = s.root_id"""
_SOUGHT = "JOIN authors ON event_id = e.id WHERE is_sought = 1"
_AUTHORS = """SELECT event_id, maker, origin, session,
        CASE WHEN NOT is_withheld THEN title END, CASE WHEN NOT is_withheld THEN text END, directory
    FROM authors LEFT JOIN prompts p ON p.id = prompt_id"""


def authors_of(reader: Reader, event_ids: Iterable[int]) -> dict[int, Author]:
    query = f"{_AUTHORS} WHERE event_id IN (SELECT value FROM json_each(?))"
    return {
        row[0]: Author(Maker(row[1]), row[2], row[3] and WritingSession(*row[3:]))
        for row in reader.rows(query, json.dumps(list(event_ids)))
    }


def sessions_of(reader: Reader, event_ids: Iterable[int]) -> dict[int, WritingSession]:
    return {one: a.session for one, a in authors_of(reader, event_ids).items() if a.session}


def last_sessions(reader: Reader, events: Iterable[Event]) -> dict[str, WritingSession]:
    """By file, the session of its last event. `events` are oldest first."""
    last = {event.file: event.id for event in events if event.file}
    found = sessions_of(reader, last.values())
    return {file: found[one] for file, one in last.items() if one in found}


def unexamined(reader: Reader, most: int) -> list[PlacedEvent]:
    query = f"{_PLACED} WHERE e.id > ? AND e.file IS NOT NULL ORDER BY e.id LIMIT ?"
    return list(map(PlacedEvent._make, reader.rows(query, reader.mark(CURSOR_MARK) or 0, most)))


def sought(reader: Reader) -> list[PlacedEvent]:
    return sorted(map(PlacedEvent._make, reader.rows(f"{_PLACED} {_SOUGHT}")))


def sought_seconds(reader: Reader) -> list[int]:
    """The seconds in which the files were written, oldest first. A storm has few of them."""
    query = f"SELECT DISTINCT coalesce(mtime_ns, 0) / 1000000000 FROM file_events e {_SOUGHT}"
    return sorted(second for (second,) in reader.rows(query))


def sought_far_from(reader: Reader, moment: float, seconds: float) -> list[int]:
    query = f"SELECT id FROM file_events e {_SOUGHT} AND abs(at - ?) > ?"
    return [one for (one,) in reader.rows(query, moment, seconds)]


def digest_before(reader: Reader, event: PlacedEvent) -> str | None:
    query = """SELECT digest FROM file_events WHERE store_id = ? AND file = ? AND id < ?
        ORDER BY id DESC LIMIT 1"""
    digest: str | None = reader.value(query, event.store_id, event.file, event.id)
    return digest


def last_arrival(reader: Reader, store_id: int, *, since: float | None) -> float | None:
    """When a note was last written or brought back. An edit or an undo by ccmemd is neither."""
    query = """SELECT max(at) FROM file_events e LEFT JOIN authors ON event_id = e.id
        WHERE store_id = ? AND at > ? AND event != 'deleted' AND file IS NOT NULL
            AND maker IS NOT ? AND (maker IS NOT ? OR event = 'created')"""
    at: float | None = reader.value(query, store_id, since, Maker.UNDO, Maker.PLAN)
    return at


def first_scan(reader: Reader) -> float | None:
    at: float | None = reader.value("SELECT at FROM scans ORDER BY id LIMIT 1")
    return at


def first_look(reader: Reader, store_id: int) -> float:
    return float(reader.value("SELECT min(since) FROM spans WHERE store_id = ?", store_id) or 0)


def steps_near(reader: Reader, paths: Iterable[str]) -> list[DatedStep]:
    """The journal's steps at these real paths, and every move and link, newest first."""
    columns = ", ".join(f's."{name}"' for name in StepRow._fields)
    query = f"""SELECT {columns}, o.at, o.state IN (?, ?)
        FROM steps s JOIN operations o ON o.id = operation_id
        WHERE source IS NOT NULL AND source NOT LIKE '%.jsonl' OR link_to IS NOT NULL
            OR typeof(path) = 'blob' OR path IN (SELECT value FROM json_each(?))
        ORDER BY o.id DESC"""
    rows = reader.rows(query, Stage.UNDOING, Stage.UNDONE, json.dumps(list(paths)))
    return [DatedStep(StepRow._make(row[:-2]), *row[-2:]) for row in rows]


def call_reading(reader: Reader, path: str) -> tuple[Bookmark, Any] | None:
    """How far a transcript was read, and its outline up to there."""
    query = (
        'SELECT size, mtime_ns, inode, "offset", mark, outline FROM call_readings WHERE path = ?'
    )
    for size, mtime_ns, inode, offset, mark, outline in reader.rows(query, path):
        return Bookmark(size, mtime_ns, inode, offset, bytes.fromhex(mark)), json.loads(outline)
    return None


def prompt_texts(reader: Reader) -> list[str]:
    """Each kept prompt, with its session's title."""
    query = "SELECT ifnull(title, '') || char(10) || ifnull(text, '') FROM prompts"
    return [text for (text,) in reader.rows(query)]
