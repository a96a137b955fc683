"""The search tables for notes, brought up to date from the index when a search needs them."""

import functools
import os
import sqlite3
from collections.abc import Callable, Iterator

from ..claude import notes
from ..claude.files import as_text, in_utf8
from ..index.read import Reader, deletions
from ..index.values import to_sql
from ..text.progress import Report, progress
from . import fts
from .searched_notes import AgentNote

# The words keep no copy of the text, so a row cannot be taken out of them. It is left without its
# store instead, until there are enough such rows to start again.
SCHEMA = f"""
    CREATE TABLE stores (id INTEGER PRIMARY KEY, stamp TEXT NOT NULL);
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY, store_id INTEGER, file NOT NULL, digest TEXT NOT NULL,
        type TEXT, deleted INTEGER NOT NULL);
    CREATE INDEX notes_by_store ON notes (store_id);
    CREATE INDEX notes_gone ON notes (digest) WHERE deleted OR store_id IS NULL;
    -- of each note as it reads in UTF-8
    CREATE VIRTUAL TABLE words USING fts5(heading, body, content = '', {fts.TOKENIZE})"""
CODEX = 0  # stands for a store's id in the rows of Codex's notes
_CODEX_VERSION = "codex "  # begins what those rows hold in place of a digest
_MOST_LEFTOVERS = 2000
_STORES_PER_COMMIT = 200


Versions = dict[tuple[str, str], tuple[bool, Callable[[], bytes | None]]]
"""By file and digest: whether the note is deleted, and how to read it."""


def catch_up(connection: sqlite3.Connection, reader: Reader, codex: list[AgentNote]) -> None:
    if _needs_a_fresh_start(connection, reader):
        with connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("INSERT INTO words (words) VALUES ('delete-all')")
            connection.execute("DELETE FROM notes")
            connection.execute("DELETE FROM stores")
    with connection, progress("Reading notes") as report:
        for store_id in changed_stores(connection, reader.store_stamps(), report):
            _refresh(connection, store_id, _versions(reader, store_id))
        versions = {(one.file, _CODEX_VERSION + one.stamp): (False, one.read) for one in codex}
        _refresh(connection, CODEX, versions)


def changed_stores(
    connection: sqlite3.Connection, stamps: dict[int, str], report: Report
) -> Iterator[int]:
    """Yield the stores whose stamps have changed, and record each stamp once it is dealt with."""
    known = dict(connection.execute("SELECT id, stamp FROM stores"))
    changed = sorted({store_id for store_id, _ in stamps.items() ^ known.items()})
    for done, store_id in enumerate(changed, 1):
        yield store_id
        connection.execute("DELETE FROM stores WHERE id = ?", [store_id])
        if store_id in stamps:
            connection.execute("INSERT INTO stores VALUES (?, ?)", [store_id, stamps[store_id]])
        report(done, len(changed))
        if done % _STORES_PER_COMMIT == 0:
            connection.commit()


def _heading(file: str, note: notes.Note) -> str:
    return "\n".join(filter(None, (file[:-3], note.name, note.description)))


def _needs_a_fresh_start(connection: sqlite3.Connection, reader: Reader) -> bool:
    """Whether too many rows are unused, or the index has erased a text whose words are here."""
    query = "SELECT digest, store_id IS NULL FROM notes WHERE deleted OR store_id IS NULL"
    gone = connection.execute(query).fetchall()
    if sum(is_leftover for _, is_leftover in gone) > _MOST_LEFTOVERS:
        return True
    return not reader.keeps_all(
        [digest for digest, _ in gone if not digest.startswith(_CODEX_VERSION)]
    )


def _versions(reader: Reader, store_id: int) -> Versions:
    present = [(one.file, one.digest) for one in reader.files(store_id) if one.digest]
    return {
        (file, digest): (deleted, functools.partial(reader.content, digest))
        for listed, deleted in ((present, False), (deletions.still_gone(reader, store_id), True))
        for file, digest in listed
    }


def _refresh(connection: sqlite3.Connection, store_id: int, wanted: Versions) -> None:
    held = "SELECT id, file, digest, deleted FROM notes WHERE store_id = ?"
    for row_id, key, digest, was_deleted in connection.execute(held, [store_id]).fetchall():
        found = wanted.pop((os.fsdecode(key), digest), None)
        if found is None:
            connection.execute("UPDATE notes SET store_id = NULL WHERE id = ?", [row_id])
        elif found[0] != was_deleted:
            connection.execute("UPDATE notes SET deleted = ? WHERE id = ?", [found[0], row_id])
    for (file, digest), (deleted, read) in wanted.items():
        note = notes.parse(as_text(in_utf8(read() or b"")))
        row = store_id, to_sql(file), digest, note.type, deleted
        added = connection.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", row)
        words = added.lastrowid, fts.searchable(_heading(file, note)), fts.searchable(note.body)
        connection.execute("INSERT INTO words (rowid, heading, body) VALUES (?, ?, ?)", words)
