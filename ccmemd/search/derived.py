"""Disposable SQLite files: one that is missing, outdated or damaged is simply made again."""

import contextlib
import glob
import os
import sqlite3
import zlib
from collections.abc import Iterator

from .. import locations
from ..disk import locks
from ..index.read.reader import is_corruption

SESSIONS = "sessions"  # the list of them, with their titles
VECTORS = "vectors"  # the one file that takes long to make again


@contextlib.contextmanager
def open_derived(name: str, schema: str) -> Iterator[sqlite3.Connection]:
    """`NAME.db`, for this process alone until the block ends. Commit with `with connection:`.

    Any change to the `schema` script starts the file afresh. Damage that shows inside the block
    discards the file and is raised; the command line then runs the command again.
    """
    locations.make_data_folder()
    locations.make_private(locations.derived_folder())
    try:
        with locks.held(_lock_of(name)), contextlib.closing(_connect(name, schema)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        if is_corruption(error):
            discard(name)
        raise


def file_of(name: str) -> str:
    return os.path.join(locations.derived_folder(), f"{name}.db")


def discard(name: str) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(file_of(name) + suffix)


def discard_when_unused(name: str) -> None:
    if os.path.exists(file_of(name)):
        with locks.held(_lock_of(name)):
            discard(name)


def discard_all_text(*, wait: bool = True) -> bool:
    """Delete every table that holds text, once no search uses one. Returns whether that was done.

    The vectors stay, as they take long to make again. Recall drops those whose text is gone.
    """
    folder = locations.derived_folder()
    with contextlib.ExitStack() as stack:
        for file in sorted(glob.glob(f"{glob.escape(folder)}/*.lock")):
            if not stack.enter_context(locks.held(file, wait=wait)):
                return False
        for parent, _, names in os.walk(folder):
            for name in names:
                if not name.endswith(".lock") and not name.startswith(f"{VECTORS}.db"):
                    os.unlink(os.path.join(parent, name))
    return True


def in_memory(schema: str) -> contextlib.closing[sqlite3.Connection]:
    connection = sqlite3.connect(":memory:")
    connection.executescript(schema)
    return contextlib.closing(connection)


def _lock_of(name: str) -> str:
    return f"{file_of(name)}.lock"


def _connect(name: str, schema: str) -> sqlite3.Connection:
    version = zlib.crc32(schema.encode()) >> 1 or 1
    file = file_of(name)
    if os.path.exists(file):
        connection = sqlite3.connect(file)
        with contextlib.suppress(sqlite3.DatabaseError):
            if connection.execute("PRAGMA user_version").fetchone() == (version,):
                return connection
        connection.close()
    discard(name)
    os.close(locks.open_private(file))
    connection = sqlite3.connect(file)
    connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
    return connection
