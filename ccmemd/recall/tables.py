"""Opening recall's tables, and bringing them up to date with what has changed."""

import contextlib
import json
import sqlite3
from typing import Any

from ..index.read import Reader
from ..projects.history import OneSetOfNotes
from ..search.derived import open_derived
from ..search.searched_notes import codex_notes, notes_among
from ..search.tables import CODEX, changed_stores
from ..sessions import catalog
from ..text.progress import Report, progress
from . import vectors
from .passages import SCHEMA, Passages


def open_tables() -> contextlib.AbstractContextManager[sqlite3.Connection]:
    return open_derived("recall", SCHEMA)


def catch_up(connection: sqlite3.Connection, reader: Reader) -> list[str]:
    """Returns the problems with any log."""
    table = Passages(connection)
    with progress("Indexing") as report:
        problems = catalog.catch_up(connection, reader, table, report).problems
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
    with connection:
        for store_id in changed_stores(connection, stamps, report):
            store = reader.store(store_id) if store_id in stamps else None
            notes = notes_among(reader, own, store, reader.files(store_id)) if store else ()
            table.set_notes(store_id, list(notes))
        table.set_notes(CODEX, list(codex_notes()))


def _mark(connection: sqlite3.Connection, name: str) -> Any:
    row = connection.execute("SELECT value FROM marks WHERE name = ?", [name]).fetchone()
    return row and json.loads(row[0])


def _set_mark(connection: sqlite3.Connection, name: str, value: object) -> None:
    if _mark(connection, name) != value:
        with connection:
            connection.execute("REPLACE INTO marks VALUES (?, ?)", [name, json.dumps(value)])
