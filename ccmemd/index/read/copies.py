"""The file events by which relinks repeated notes in the store that took them."""

from .reader import Reader


def copy_times(reader: Reader, old_id: int, heir_id: int, through: int) -> dict[int, float]:
    """By event id. `through` is the last event before the relink."""
    query = """SELECT min(id), at FROM v_events
        WHERE store_id = ?2 AND id > ?3 AND event IN ('created', 'modified') AND digest IN (
            SELECT digest FROM v_events WHERE store_id = ?1 AND id <= ?3)
        GROUP BY file"""
    return dict(reader.rows(query, old_id, heir_id, through))
