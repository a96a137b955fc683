"""The vectors of passages, by the digest of their text, so that they outlast the search table.

They are opened only while recall's tables are, which fixes the order of the two locks.
"""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator

from ..search import derived

_SCHEMA = """
CREATE TABLE model (fingerprint TEXT);
CREATE TABLE vectors (digest INTEGER PRIMARY KEY, vector BLOB)
"""
_BATCH = 512  # small enough for its arithmetic to stay in the processor's cache


def exist() -> bool:
    return os.path.exists(derived.file_of(derived.VECTORS))


def discard() -> None:
    derived.discard(derived.VECTORS)


def digests(fingerprint: str) -> set[int]:
    """Of the texts that this model has embedded."""
    with _opened() as connection:
        if not _are_from(connection, fingerprint):
            return set()
        return {digest for (digest,) in connection.execute("SELECT digest FROM vectors")}


def batches(fingerprint: str, among: list[int] | None) -> Iterator[list[tuple[int, bytes]]]:
    """Digests and their vectors. Another model's cannot be compared, so there are none."""
    with _opened() as connection:
        if not _are_from(connection, fingerprint):
            return
        connection.execute(f"PRAGMA mmap_size = {1 << 30}")
        query = "SELECT digest, vector FROM vectors"
        if among is None:
            rows = connection.execute(query)
        else:
            query += " WHERE digest IN (SELECT value FROM json_each(?))"
            rows = connection.execute(query, [json.dumps(among)])
        while batch := rows.fetchmany(_BATCH):
            yield batch


def save(fingerprint: str, rows: Iterable[tuple[int, bytes]]) -> None:
    """The first vectors of a new model replace all those of the old."""
    with _opened() as connection, connection:
        if not _are_from(connection, fingerprint):
            connection.execute("DELETE FROM vectors")
            connection.execute("DELETE FROM model")
            connection.execute("INSERT INTO model VALUES (?)", [fingerprint])
        connection.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)


def erase(gone: Iterable[int]) -> None:
    rows = [(digest,) for digest in gone]
    if rows and exist():
        with _opened() as connection, connection:
            connection.executemany("DELETE FROM vectors WHERE digest = ?", rows)


def keep_only(tables: sqlite3.Connection) -> None:
    """Erase every vector whose text is in no passage."""
    if exist():
        with _opened() as connection:
            held = set(connection.execute("SELECT digest FROM vectors"))
        erase(digest for (digest,) in held - set(tables.execute("SELECT digest FROM passages")))


@contextlib.contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    with derived.open_derived(derived.VECTORS, _SCHEMA) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        yield connection


def _are_from(connection: sqlite3.Connection, fingerprint: str) -> bool:
    return bool(
        connection.execute("SELECT 1 FROM model WHERE fingerprint = ?", [fingerprint]).fetchone()
    )
