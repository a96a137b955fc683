"""Opening recall's tables, and bringing them up to date with what has changed.

A first index can take minutes. It is made in short stints, newest first, and between two of them
any other process can ask its question of what is there.
"""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator

from .. import locations
from ..disk import locks
from ..index.read import Reader
from ..projects.history import OneSetOfNotes
from ..search.derived import open_derived
from ..search.searched_notes import codex_notes, notes_among
from ..search.tables import CODEX, changed_stores
from ..sessions import catalog
from ..sessions.catalog import CatchUp
from ..text.progress import Report, progress
from . import vectors
from .passages import SCHEMA, PassageTable

_NAME = "recall"
_STINT = 2.0  # seconds
_BESIDE_AN_INDEXER = 0.2  # of a stint: enough for what has just been said
_CACHE_KB = 24_000  # a first index writes all over two indexes, which the default cache cannot hold


@contextlib.contextmanager
def open_tables() -> Iterator[sqlite3.Connection]:
    """The tables as they stand, for this process alone until the block ends."""
    with contextlib.ExitStack() as stack:
        # Whoever waits holds the queue, so the indexer cannot take the tables straight back.
        with locks.held(_lock_file("queue")):
            connection = stack.enter_context(open_derived(_NAME, SCHEMA))
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        yield connection


@contextlib.contextmanager
def current(reader: Reader, *, waits: bool) -> Iterator[tuple[sqlite3.Connection, CatchUp]]:
    """The tables brought up to date, and what is still unread.

    Logs are left unread only after one stint, if the caller does not wait or another is indexing.
    """
    with contextlib.ExitStack() as stack:
        with locks.held(_lock_file("indexer"), wait=False) as is_free:
            is_patient = waits and is_free
            seconds = _STINT if is_free else _STINT * _BESIDE_AN_INDEXER
            opened = _catch_up(stack, reader, seconds, lambda: is_patient)
        yield opened


def complete(reader: Reader, carry_on: Callable[[], bool] = lambda: True) -> None:
    """Read every log, unless `carry_on` says to stop."""
    with locks.held(_lock_file("indexer"), wait=False), contextlib.ExitStack() as stack:
        _catch_up(stack, reader, _STINT, carry_on)


def _catch_up(
    stack: contextlib.ExitStack, reader: Reader, seconds: float, carry_on: Callable[[], bool]
) -> tuple[sqlite3.Connection, CatchUp]:
    """Work stint after stint. The tables of the last stay open on the stack."""
    with progress("Indexing") as show:
        most = 0

        def report(done: int, total: int) -> None:
            """Each stint counts only what is left, and the bar should not start again."""
            nonlocal most
            most = max(most, total)
            show(most - total + done, most)

        while True:
            connection = stack.enter_context(open_tables())
            caught_up = _stint(connection, reader, seconds, report)
            if not caught_up.unread_logs or not carry_on():
                return connection, caught_up
            stack.close()


def _stint(
    connection: sqlite3.Connection, reader: Reader, seconds: float, report: Report
) -> CatchUp:
    table = PassageTable(connection)
    _follow_notes(connection, table, reader, report)
    caught_up = catalog.catch_up(connection, reader, table, report, time.monotonic() + seconds)
    table.index_words()
    is_new = not connection.execute("SELECT 1 FROM marks WHERE name = 'built'").fetchone()
    if is_new and not caught_up.unread_logs:
        # Vectors outlast these tables, and some may be of text that has gone since.
        vectors.keep_only(connection)
        with connection:
            connection.execute("INSERT INTO marks VALUES ('built')")
    vectors.erase(table.vanished_digests())
    table.erase_traces()
    return caught_up


def _follow_notes(
    connection: sqlite3.Connection, table: PassageTable, reader: Reader, report: Report
) -> None:
    stamps = reader.store_stamps()
    own = OneSetOfNotes(reader)
    # Which notes of a relinked store still count depends on the store that took its place.
    for store_id in {relink.store_id for relink in own.lineage.relinks} & stamps.keys():
        store = reader.store(store_id)
        if store and own.lineage.is_superseded(store):
            live = own.lineage.live(store)
            stamps[store_id] += f" {stamps.get(live.id)} {own.lineage.sources(live)}"
    with connection:
        for store_id in changed_stores(connection, stamps, report):
            store = reader.store(store_id) if store_id in stamps else None
            notes = notes_among(reader, own, store, reader.files(store_id)) if store else ()
            table.set_notes(store_id, list(notes))
        table.set_notes(CODEX, list(codex_notes(reader)))


def _lock_file(name: str) -> str:
    return os.path.join(locations.make_data_folder(), f"recall-{name}.lock")
