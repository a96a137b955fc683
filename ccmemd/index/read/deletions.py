"""Notes that have left their stores."""

from .reader import Reader
from .rows import Event

PURGES_MARK = "purges"


def not_by_a_command(reader: Reader, since: float) -> list[Event]:
    """The deletions that no plan made, oldest first: those that can be restored or are excluded."""
    query = """SELECT * FROM v_events WHERE id IN (SELECT id FROM file_events
            WHERE event = 'deleted' AND NOT on_purpose AND at > ? AND (digest IS NOT NULL OR
                file IS NOT NULL AND (SELECT excluded_by FROM stores WHERE id = store_id) NOTNULL))
        ORDER BY id"""
    return list(map(Event._make, reader.rows(query, since)))


def purges(reader: Reader, root: str) -> dict[str, float]:
    """By the folder in which its sessions began, when a project's purge was last noticed."""
    found: dict[str, float] = (reader.mark(PURGES_MARK) or {}).get(root, {})
    return found


def other_files_gained(reader: Reader, store_id: int, at: float) -> int:
    """How many more files that are no notes a store had after the change at that time."""
    query = """SELECT file_count - note_count FROM tallies WHERE store_id = ? AND at <= ?
        ORDER BY id DESC LIMIT 2"""
    counts: list[int] = [count for (count,) in reader.rows(query, store_id, at)]
    return counts[0] - counts[1] if len(counts) == 2 else 0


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
