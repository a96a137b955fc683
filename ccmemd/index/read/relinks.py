"""The relinks that have been made."""

import math
from enum import StrEnum
from typing import NamedTuple

from .reader import Reader


class Bond(StrEnum):
    """What a relink makes of the old store."""

    MOVED = "moved"  # an earlier store of the same project
    REPLACED = "replaced"  # its past is the project's, and its future another folder's
    COPIED = "copied"  # a project of its own


class PastRelink(NamedTuple):
    id: int
    store_id: int
    heir_id: int | None  # the store that took the notes, once a scan has seen it
    workspace: str
    bond: str
    through: int  # the last file event before it
    at: float
    is_automatic: bool
    is_undone: bool
    is_outlived: bool  # sessions have come to use the old store again
    operation_id: int | None  # what `undo` takes
    # For a replaced workspace, the time in which it had the old store's path.
    since: float | None
    until: float | None

    def covers(self, moment: float) -> bool:
        """Whether the workspace had the old store's path at that moment."""
        return (self.since or -math.inf) < moment <= (self.until or math.inf)


def past_relinks(reader: Reader) -> list[PastRelink]:
    """The relinks that have been made, oldest first."""
    query = """SELECT l.id, l.store_id,
            coalesce((SELECT id FROM v_stores WHERE folder = l.folder),
                (SELECT id FROM v_stores WHERE real_folder = l.folder AND id != l.store_id)),
            l.workspace, l.bond, l.through, l.at, l.is_automatic, l.is_undone,
            CASE s.status WHEN 'EXISTING' THEN s.existing_at > l.at OR s.relinked_to IS NULL
                ELSE coalesce(s.existing_at, 0) > l.at AND EXISTS (SELECT 1 FROM file_events e
                        WHERE e.store_id = s.id AND e.id > l.through AND e.event != 'deleted')
                END,
            l.operation_id,
            l.since, l.until
        FROM relinks l JOIN stores s ON s.id = l.store_id ORDER BY l.id"""
    return list(map(PastRelink._make, reader.rows(query)))


def undone_relinks(reader: Reader) -> set[tuple[int, str]]:
    """The store's id and the workspace of each relink that somebody has undone."""
    return {(one.store_id, one.workspace) for one in past_relinks(reader) if one.is_undone}


def copy_times(reader: Reader, old_id: int, heir_id: int, through: int) -> dict[int, float]:
    """By id, the events by which a relink repeated notes. `through` is the last one before it."""
    text = "coalesce(digest, size || ' ' || mtime_ns)"  # an excluded store has no digests
    query = f"""SELECT min(id), at FROM v_events
        WHERE store_id = ?2 AND id > ?3 AND event IN ('created', 'modified') AND {text} IN (
            SELECT {text} FROM v_events WHERE store_id = ?1 AND id <= ?3)
        GROUP BY file"""
    return dict(reader.rows(query, old_id, heir_id, through))


def removal_times(reader: Reader, store_id: int, through: int) -> dict[int, float]:
    """By id, the events by which a relink took notes out of a store, just after `through`."""
    query = """SELECT id, at FROM v_events
        WHERE store_id = ?1 AND id > ?2 AND file IS NOT NULL AND event != 'created'
        AND at = (SELECT min(at) FROM v_events WHERE store_id = ?1 AND id > ?2)"""
    return dict(reader.rows(query, store_id, through))
