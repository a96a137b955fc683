"""Saving each store's count of findings."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, update

from ..bulk import driver
from ..read.checkups import stamp_sql
from ..schema import checkups
from ..values import to_sql


class Checkup(NamedTuple):
    store_id: int
    stamp: str
    notes: tuple[int, int] = (0, 0)  # errors and warnings
    place: tuple[int, int] = (0, 0)
    overflows: bool | None = False  # None if MEMORY.md cannot be read
    earlier_id: int | None = None  # the store that its project had before a move


def save(connection: Connection, edition: int, results: list[Checkup]) -> None:
    """A result for a store that has changed again meanwhile is dropped.

    An overflow that comes to a new store with a move keeps its token, since it is no news.
    """
    stamp = stamp_sql(edition)
    token = str(time.time_ns())
    statement = f"""
        INSERT INTO checkups SELECT s.id, {stamp}, ?3, ?4, ?5, ?6,
            CASE WHEN ?7 THEN coalesce((SELECT overflow FROM checkups WHERE store_id = ?9), ?8) END
        FROM stores s WHERE s.id = ?1 AND {stamp} = CAST(?2 AS BLOB)
        ON CONFLICT (store_id) DO UPDATE SET stamp = excluded.stamp,
            note_errors = ?3, note_warnings = ?4, place_errors = ?5, place_warnings = ?6,
            overflow = CASE WHEN ?7 THEN coalesce(overflow, ?8) WHEN ?7 IS NULL THEN overflow END"""
    rows = [
        (r.store_id, to_sql(r.stamp), *r.notes, *r.place, r.overflows, token, r.earlier_id)
        for r in results
    ]
    driver(connection).executemany(statement, rows)  # a first scan saves one for every store


def save_place(connection: Connection, store_id: int, errors: int, warnings: int) -> None:
    this = update(checkups).filter_by(store_id=store_id)
    connection.execute(this.values(place_errors=errors, place_warnings=warnings))
