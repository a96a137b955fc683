"""Opening recall's tables, and bringing them up to date with what has changed."""

import contextlib
import json
import sqlite3
from typing import Any

from ...index.read import Reader
from ...projects.history import OneSetOfNotes
from ...search.agent_notes import codex_notes, notes_among
from ...search.derived import open_derived
from ...search.tables import CODEX
from ...text.progress import Report, progress
from .. import catalog
from . import vectors
from .passages import SCHEMA, Passages

_STORES_PER_COMMIT = 200


def open_tables() -> contextlib.AbstractContextManager[sqlite3.Connection]:
    return open_derived("recall", SCHEMA)


def catch_up(connection: sqlite3.Connection, reader: Reader) -> list[str]:
    """Returns the problems with any log."""
    table, roots = Passages(connection), catalog.roots_to_read(reader.roots())
    with progress("Indexing") as report:
        _, problems = catalog.refresh(connection, roots, report, table)
        _follow_notes(connection, table, reader, report)
        table.index_words()
        if not _mark(connection, "built"):
            # Vectors outlast these tables, and some may be of text that has gone since.
            vectors.keep_only(connection)
            _set_mark(connection, "built", True)
        vectors.erase(table.vanished_digests())
        table.erase_traces()
    return problems


def _follow_notes(
    connection: sqlite3.Connection, table: Passages, reader: Reader, report: Report
) -> None:
    stamps, own = reader.store_stamps(), OneSetOfNotes(reader)
    # Which notes of a relinked store still count depends on the store that took its place.
    for store_id in {relink.store_id for relink in own.lineage.relinks} & stamps.keys():
        if (store := reader.store(store_id)) and own.lineage.is_superseded(store):
            live = own.lineage.live(store)
            stamps[store_id] += f" {stamps.get(live.id)} {own.lineage.sources(live)}"
    known = dict(connection.execute("SELECT id, stamp FROM stores"))
    changed = sorted({store_id for store_id, _ in stamps.items() ^ known.items()})
    with connection:
        for done, store_id in enumerate(changed, 1):
            store = reader.store(store_id) if store_id in stamps else None
            notes = notes_among(reader, own, store, reader.files(store_id)) if store else ()
            table.set_notes(store_id, list(notes))
            connection.execute("DELETE FROM stores WHERE id = ?", [store_id])
            if store_id in stamps:
                connection.execute("INSERT INTO stores VALUES (?, ?)", [store_id, stamps[store_id]])
            report(done, len(changed))
            if done % _STORES_PER_COMMIT == 0:
                connection.commit()
        table.set_notes(CODEX, list(codex_notes()))


def _mark(connection: sqlite3.Connection, name: str) -> Any:
    row = connection.execute("SELECT value FROM marks WHERE name = ?", [name]).fetchone()
    return row and json.loads(row[0])


def _set_mark(connection: sqlite3.Connection, name: str, value: object) -> None:
    if _mark(connection, name) != value:
        with connection:
            connection.execute("REPLACE INTO marks VALUES (?, ?)", [name, json.dumps(value)])
