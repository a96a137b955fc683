"""Writing to the index: one connection, behind the writers' lock."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, Self

from sqlalchemy import URL, Engine, create_engine, event, func, select, text
from sqlalchemy import Connection as Connection
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.pool import NullPool

from .. import locations
from ..disk import locks
from ..errors import Failure
from . import backups, schema
from .bulk import driver
from .read.reader import check_revision, connect, is_corruption, revision_of
from .values import REVISION

_CLOCK_MEMORY = 200  # scans
_FIRST_WITH_JOURNAL = "0003"


class Index:
    """Shared between threads. Opening it creates, migrates or recovers the file as needed."""

    _journal_mode = "WAL"

    def __init__(
        self,
        require_folder: Callable[[], object] = locations.make_data_folder,
        *,
        file: str | None = None,
    ) -> None:
        """A daemon passes a check instead, so that it never makes a vanished folder again."""
        self._require_folder = require_folder
        self.file = file or locations.index_file()
        self._threads = threading.RLock()
        self._held = False
        self._connection: Connection | None = None
        self._inode = 0
        self.times_opened = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Before SQLite 3.51.3, two connections writing or checkpointing at once can corrupt it."""
        with self._threads:
            if self._held:
                yield
                return
            self._require_folder()
            with locks.held(os.path.join(os.path.dirname(self.file), "writer.lock")):
                self._held = True
                try:
                    yield
                finally:
                    self._held = False

    @contextlib.contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction."""
        with self.locked():
            connection = self._connect()
            with connection.begin():
                yield connection

    @contextlib.contextmanager
    def erasing(self, patience: float) -> Iterator[Connection]:
        """A `write` that leaves no deleted byte in the files. Readers get `patience` seconds."""
        with self.locked(), contextlib.closing(self):
            plain = driver(self._connect())
            plain.execute("PRAGMA secure_delete = ON")
            plain.execute(f"PRAGMA busy_timeout = {patience * 1000:.0f}")
            # Fail before erasing if a reader is in the way: a second try needs the same rows.
            _empty_log(plain)
            with self.write() as connection:
                yield connection
            plain.execute("VACUUM")  # what was deleted earlier may still lie in free pages
            _empty_log(plain)

    def close(self) -> None:
        with self._threads:
            if self._connection is not None:
                with self.locked():
                    self._connection.close()
                self._connection = None

    def verify(self) -> None:
        """Read the whole file afresh, and recover if it is damaged."""
        with self.locked():
            self.close()
            if os.path.exists(self.file) and not backups.is_sound(self.file):
                _recover(self.file)
            self._connect()

    def _connect(self) -> Connection:
        if self._connection is not None and self._inode != _inode_of(self.file):
            self.close()
        if self._connection is None:
            try:
                self._prepare()
            except sqlite3.DatabaseError as error:
                if not is_corruption(error):
                    raise
                _recover(self.file)
            self._inode = _inode_of(self.file)
            self._connection = make_engine(self.file, journal_mode=self._journal_mode).connect()
            self.times_opened += 1
        return self._connection

    def _prepare(self) -> None:
        revision = None
        if os.path.exists(self.file):
            with contextlib.closing(connect(self.file)) as plain:
                revision = check_revision(revision_of(plain))
        if revision is None and backups.existing(self.file):
            _recover(self.file)  # backups exist, so the index was deleted or emptied
            return
        if revision == REVISION:
            return
        if revision is not None:
            backups.make(self.file, f"before-{REVISION}")
        os.close(locks.open_private(self.file))
        migrate(self.file)


class Backup(Index):
    """A backup to write to, for a caller that holds the writers' lock.

    It keeps its schema, so the release that wrote it can still use it, unless it has no journal.
    """

    _journal_mode = "DELETE"  # it must stay a single file

    def __init__(self, file: str) -> None:
        super().__init__()
        self.file = file
        self._held = True

    def _prepare(self) -> None:
        with contextlib.closing(connect(self.file)) as plain:
            revision = revision_of(plain)
        if revision and revision < _FIRST_WITH_JOURNAL:
            migrate(self.file, _FIRST_WITH_JOURNAL)


def _empty_log(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise Failure(
            "another program is reading the index, so the old bytes are still in its files",
            "Close that program, then run this command again.",
        )


@contextlib.contextmanager
def transaction() -> Iterator[Connection]:
    """Open the index for one write, which is all that some commands need."""
    with Index() as index, index.write() as connection:
        yield connection


def _recover(file: str) -> None:
    def prepare(replacement: str, recovery: dict[str, object]) -> None:
        migrate(replacement)
        with make_engine(replacement).begin() as connection:
            kept_until = connection.scalar(select(func.max(schema.scans.c.at)))
            set_mark(connection, "recovery", {**recovery, "lost_since": kept_until})
            # A pin since the backup would be lost, and `cleanup` would list its store.
            pin = "UPDATE stores SET pinned = 1, pin_reason = ?2 WHERE folder = ?1"
            driver(connection).executemany(pin, backups.pins_in(file))

    backups.recover(file, prepare)


def make_engine(file: str, *, foreign_keys: bool = True, journal_mode: str = "WAL") -> Engine:
    url = URL.create("sqlite", database=file)
    options = {"timeout": 60, "check_same_thread": False}
    engine = create_engine(url, poolclass=NullPool, connect_args=options, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # Left to itself the driver begins too late for DDL, and with a lock that cannot wait.
        connection.isolation_level = None
        connection.execute(f"PRAGMA journal_mode = {journal_mode}")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(f"PRAGMA journal_size_limit = {4 << 20}")
        connection.execute(f"PRAGMA foreign_keys = {int(foreign_keys)}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    return engine


def migrate(file: str, revision: str = "head") -> None:
    from importlib.resources import files

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(files("ccmemd.migrations")).replace("%", "%%"))
    # With foreign keys on, rebuilding a table would cascade and delete its children.
    with make_engine(file, foreign_keys=False).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, revision)


def now(connection: Connection) -> float:
    """The time to record: never before recent scans, so a clock set back cannot age an orphan.

    Until the clock catches up, each scan adds a microsecond, so that scans stay in order.
    """
    latest = f"""SELECT max(at + 1e-6 * ((SELECT max(id) FROM scans) - id + 1))
        FROM (SELECT id, at FROM scans ORDER BY id DESC LIMIT {_CLOCK_MEMORY})"""
    return max(time.time(), connection.scalar(text(latest)) or 0)


def get_mark(connection: Connection, name: str) -> Any:
    return connection.scalar(select(schema.marks.c.value).where(schema.marks.c.name == name))


def set_mark(connection: Connection, name: str, value: object) -> None:
    connection.execute(
        insert(schema.marks).prefix_with("OR REPLACE"), {"name": name, "value": value}
    )


def _inode_of(file: str) -> int:
    with contextlib.suppress(FileNotFoundError):
        return os.stat(file).st_ino
    return 0
