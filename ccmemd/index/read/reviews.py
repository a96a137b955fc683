"""What has been reviewed, and how much waits."""

import json
import time
from collections.abc import Iterable
from typing import NamedTuple

from ...classify.verdict import Status
from ...text.times import DAY
from .reader import Reader
from .rows import Event, Store

START_MARK = "review_start"
_AT_FIRST = 7 * DAY
_OUTDATED = "(counted != stamp OR oldest_at <= ?)"


class Reviewed(NamedTuple):
    """A note has been looked at, as it was after one of its file events."""

    store_id: int
    file: str
    through: int


def start(reader: Reader) -> float:
    """Earlier changes never wait. It moves with the clock until something is first reviewed."""
    return float(reader.mark(START_MARK) or first_start())


def first_start() -> float:
    return time.time() - _AT_FIRST


def last_reviews(reader: Reader, store_ids: Iterable[int]) -> dict[str, tuple[int, float]]:
    """By file, the last event that was shown, and when."""
    query = """SELECT file, max(through), max(at) FROM reviews
        WHERE store_id IN (SELECT value FROM json_each(?)) GROUP BY file"""
    return {f: (last, at) for f, last, at in reader.rows(query, json.dumps(list(store_ids)))}


def waiting(reader: Reader) -> int:
    query = """SELECT sum(changes) FROM backlogs JOIN stores s ON s.id = store_id
        WHERE changes AND root_id IN (SELECT id FROM roots WHERE active)"""
    return int(reader.value(query) or 0)


def outdated_backlogs(reader: Reader) -> dict[int, int]:
    """By store, the stamp to save with a new count."""
    query = f"SELECT store_id, stamp FROM backlogs WHERE {_OUTDATED}"
    return dict(reader.rows(query, start(reader)))


def stores_that_may_wait(reader: Reader) -> set[int]:
    query = f"SELECT store_id FROM backlogs WHERE changes OR {_OUTDATED}"
    return {store_id for (store_id,) in reader.rows(query, start(reader))}


def stores_changed(reader: Reader, since: float) -> set[int]:
    from .authors import Maker  # `status` only counts, and is spared the import

    query = """SELECT DISTINCT store_id FROM authors JOIN file_events e ON e.id = event_id
        WHERE maker IN (?, ?) AND at > ?"""
    return {one for (one,) in reader.rows(query, Maker.OUTSIDE, Maker.MIRROR, since)}


def events_of_changed_notes(reader: Reader, store: Store, since: float) -> list[Event]:
    """The whole past of each note that has changed since then, under any of its names."""
    query = """WITH recent AS (SELECT file, old_file FROM file_events JOIN authors ON event_id = id
            WHERE store_id = ?1 AND at > ?2)
        SELECT id, store_id, ?3, file, event, at, NULL, found_by, old_file, digest, size, mtime_ns,
            on_purpose
        FROM file_events WHERE store_id = ?1 AND (old_file IS NOT NULL
            OR file IN (SELECT file FROM recent UNION ALL SELECT old_file FROM recent))"""
    return sorted(map(Event._make, reader.rows(query, store.id, since, store.name)))


def second_names(reader: Reader) -> dict[int, int]:
    """Each store that links lead to the folder of another, with the one that stands for both."""
    query = """SELECT id, real_folder FROM stores WHERE status != ?1 AND real_folder IN (
            SELECT real_folder FROM stores GROUP BY real_folder HAVING count(*) > 1)
        ORDER BY relinked_to IS NOT NULL, id"""
    first: dict[str, int] = {}
    rows = reader.rows(query, Status.REMOVED)
    return {one: first[folder] for one, folder in rows if first.setdefault(folder, one) != one}


def old_notes(reader: Reader, before: float) -> list[tuple[int, str, int]]:
    """The store, name and mtime of each kept note that was last written before then."""
    query = "SELECT store_id, path, mtime_ns FROM files WHERE digest IS NOT NULL AND mtime_ns < ?"
    return list(reader.rows(query, int(before * 1e9)))
