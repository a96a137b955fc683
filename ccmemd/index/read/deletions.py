"""Notes that have left their stores."""

from typing import NamedTuple

from .reader import Reader


class Deletion(NamedTuple):
    store_id: int
    event_id: int
    at: float
    file: str
    is_still_gone: bool


def accidental(reader: Reader, since: float) -> list[Deletion]:
    """Those that can be restored, oldest first."""
    query = """SELECT store_id, id, at, file,
            NOT EXISTS (SELECT 1 FROM files f WHERE f.store_id = e.store_id AND f.path = e.file)
        FROM file_events e
        WHERE event = 'deleted' AND digest IS NOT NULL AND NOT on_purpose AND at > ? ORDER BY id"""
    return list(map(Deletion._make, reader.rows(query, since)))


def last_by_path(reader: Reader) -> dict[str, float]:
    query = """SELECT s.real_folder, e.file, max(e.at) FROM file_events e
        JOIN stores s ON s.id = e.store_id WHERE e.event = 'deleted' GROUP BY s.id, e.file"""
    return {f"{folder}/{file}": at for folder, file, at in reader.rows(query)}


def departures(reader: Reader, store_id: int) -> dict[str, str | None]:
    """Where each note that has left went: to a new name, or nowhere."""
    query = """SELECT coalesce(old_file, file), CASE event WHEN 'renamed' THEN file END
        FROM file_events WHERE store_id = ? AND event IN ('deleted', 'renamed') AND file IS NOT NULL
        ORDER BY id"""
    return dict(reader.rows(query, store_id))


def still_gone(reader: Reader, store_id: int) -> list[tuple[str, str]]:
    """The name and last digest of each deleted note that is kept."""
    query = """SELECT file, digest FROM (
            SELECT file, event, digest, max(id) FROM v_events WHERE store_id = ?1 GROUP BY file)
        WHERE event = 'deleted' AND digest IN (SELECT digest FROM contents)
            AND file NOT IN (SELECT file FROM v_files WHERE store_id = ?1)"""
    return list(reader.rows(query, store_id))
