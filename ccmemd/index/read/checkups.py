"""What the checks ask of the index, and the counts that they last left in it."""

from typing import NamedTuple

from ...claude.kinds import Kind
from .reader import Reader
from .rows import Store

SETUP_MARK = "setup_findings"  # errors and warnings in files outside the stores

# Notes count once, though a link or a relink may show them in several stores.
_BY_FOLDER = """
    FROM checkups c CROSS JOIN v_stores s ON s.id = c.store_id
    WHERE s.status != 'REMOVED' AND (s.relinked_to IS NULL OR s.status = 'EXISTING')
        AND ({}) GROUP BY coalesce(s.real_folder, s.folder)"""


class StoreLocation(NamedTuple):
    """A store's folder and workspace. Whole Store rows cost a quiet scan several times as much."""

    id: int
    name: str
    root: str
    kind: Kind
    real_folder: str | None
    reason: str
    path: str | None

    @classmethod
    def of(cls, store: Store) -> "StoreLocation":
        return cls._make(getattr(store, field) for field in cls._fields)


def locations(reader: Reader, real_folder: str | None = None) -> list[StoreLocation]:
    """The location of every store on disk, or of those that lead to one folder."""
    query = f"SELECT {', '.join(StoreLocation._fields)} FROM v_stores WHERE status != 'REMOVED'"
    which = "?1 IS NULL" if real_folder is None else "real_folder = ?1"
    return [
        StoreLocation(store_id, name, root, Kind(kind), *rest)
        for store_id, name, root, kind, *rest in reader.rows(f"{query} AND {which}", real_folder)
    ]


def linked_folders(reader: Reader) -> dict[int, str]:
    """By store id, the folders that more than one store leads to."""
    query = """SELECT id, real_folder FROM stores WHERE real_folder IN (
        SELECT real_folder FROM stores GROUP BY real_folder HAVING count(*) > 1)"""
    return dict(reader.rows(query))


def live_workspaces(reader: Reader) -> set[tuple[str, str]]:
    """Each as its root and path."""
    query = "SELECT root, path FROM v_stores WHERE status = 'EXISTING' AND path IS NOT NULL"
    return set(reader.rows(query))


def stamp_sql(edition: int) -> str:
    """All that the findings of store `s` rest on in the index.

    A listing that changed moments ago has no fingerprint yet, but each change adds a tally.
    """
    return f"""CAST(printf('%s %s %s %s %s %s %s%s', {edition:d},
        CASE WHEN s.fingerprint IS NULL THEN (SELECT max(id) FROM tallies WHERE store_id = s.id)
            ELSE hex(s.fingerprint) END,
        s.status, s.reason, s.path, s.candidates, s.relinked_to, s.excluded_by) AS BLOB)"""


def outdated(reader: Reader, edition: int) -> dict[int, str]:
    """The present stamp of each store that has changed since it was counted."""
    stamp = stamp_sql(edition)
    query = f"""SELECT s.id, {stamp} FROM stores s LEFT JOIN checkups c ON c.store_id = s.id
        WHERE c.stamp IS NOT {stamp} AND s.root_id IN (SELECT id FROM roots WHERE active)"""
    return dict(reader.rows(query))


def place_counts(reader: Reader) -> dict[int, tuple[int, ...]]:
    """Errors and warnings, for the stores that have any."""
    query = """SELECT store_id, place_errors, place_warnings FROM checkups
        WHERE place_errors OR place_warnings"""
    return {row[0]: row[1:] for row in reader.rows(query)}


def totals(reader: Reader) -> dict[str, int]:
    found = _BY_FOLDER.format("note_errors + note_warnings + place_errors + place_warnings")
    query = f"""
        SELECT coalesce(sum(errors), 0), coalesce(sum(warnings), 0) FROM (
            SELECT max(note_errors) + sum(place_errors) AS errors,
                max(note_warnings) + sum(place_warnings) AS warnings {found})"""
    errors, warnings = next(reader.rows(query))
    setup_errors, setup_warnings = reader.mark(SETUP_MARK) or (0, 0)
    return {"errors": errors + setup_errors, "warnings": warnings + setup_warnings}


def overflowing(reader: Reader) -> dict[int, str]:
    """By store id: a token that lasts while MEMORY.md stays past the load limit, and no longer."""
    past_the_limit = _BY_FOLDER.format("overflow IS NOT NULL")
    return dict(reader.rows(f"SELECT min(store_id), overflow {past_the_limit}"))


class FindingCount(NamedTuple):
    errors: int
    warnings: int


def counts_by_store(reader: Reader) -> dict[int, FindingCount]:
    """The count of findings by store id, for the stores that have any."""
    query = """SELECT store_id, note_errors + place_errors AS errors,
        note_warnings + place_warnings AS warnings FROM checkups WHERE errors OR warnings"""
    return {row[0]: FindingCount(*row[1:]) for row in reader.rows(query)}


def with_findings_in_notes(reader: Reader) -> set[int]:
    """Errors and warnings only, as advice is not counted. A store not yet checked is included."""
    query = """SELECT s.id FROM stores s LEFT JOIN checkups c ON c.store_id = s.id
        WHERE c.store_id IS NULL OR c.note_errors OR c.note_warnings"""
    return {store_id for (store_id,) in reader.rows(query)}
