"""Erasing kept content, so that no byte of it stays in any file of ours."""

import contextlib
import glob
import math
import os
import sqlite3
import zlib

from .. import locations, locks
from ..errors import Failure
from ..index import backups, contents
from ..index.database import Index
from ..index.values import to_sql
from .forget import Erasure

_READER_PATIENCE = 15  # seconds
_VERSIONED = """SELECT digest FROM files WHERE digest IS NOT NULL
    UNION SELECT digest FROM file_events WHERE digest IS NOT NULL"""


def erase(erasure: Erasure, index: Index) -> None:
    """It scrubs even if nothing is left to erase, so running it again ends an interrupted one."""
    with index.locked():
        for backup in backups.existing(index.file):
            if backups.is_sound(backup):
                _scrub(backup, erasure)
            else:
                os.unlink(backup)
        partial = os.path.join(locations.data_folder(), "backups", "partial")
        for file in [*backups.set_aside(index.file), partial, f"{index.file}.recovering"]:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(file)
        is_clean = _scrub(index.file, erasure)
    # Last: by now no reader has a snapshot from which a search table could be filled again.
    _delete_search_tables()
    if not is_clean:
        raise Failure(
            "another program is reading the index, so the old bytes are still in its files",
            "Close that program, then run this command again.",
        )


def _scrub(file: str, erasure: Erasure) -> bool:
    connection = sqlite3.connect(file, timeout=_READER_PATIENCE, isolation_level=None)
    with contextlib.closing(connection):
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("BEGIN IMMEDIATE")
        _forget_versions(connection, erasure)
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'steps'").fetchall():
            _forget_undo_data(connection, erasure)
            connection.execute(contents.unreferenced())
        else:  # a backup from before there was a journal
            connection.execute(f"DELETE FROM contents WHERE digest NOT IN ({_VERSIONED})")
        connection.execute("COMMIT")
        # Content that retention dropped earlier may still lie in free pages.
        connection.execute("VACUUM")
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _forget_versions(connection: sqlite3.Connection, erasure: Erasure) -> None:
    query = "SELECT id FROM stores WHERE folder = ?"
    for (store_id,) in connection.execute(query, (to_sql(erasure.store.folder),)).fetchall():
        query = "SELECT id, file FROM file_events WHERE store_id = ? AND digest IS NOT NULL"
        events = connection.execute(query, (store_id,)).fetchall()
        connection.executemany(
            "UPDATE file_events SET digest = NULL WHERE id = ?",
            [(number,) for number, file in events if erasure.covers(os.fsdecode(file), number)],
        )
        last = {file: number for number, file in sorted(events)}
        query = "SELECT path FROM files WHERE store_id = ? AND digest IS NOT NULL"
        # A backup may know the note only under an earlier name. With no ctime and no fingerprint,
        # the next scan reads a note that is still on disk, and keeps it again.
        connection.executemany(
            "UPDATE files SET digest = NULL, ctime_ns = 0 WHERE store_id = ? AND path = ?",
            [
                (store_id, path)
                for (path,) in connection.execute(query, (store_id,)).fetchall()
                if erasure.covers(os.fsdecode(path), last.get(path, math.inf))
            ],
        )
        connection.execute("UPDATE stores SET fingerprint = NULL WHERE id = ?", (store_id,))


def _forget_undo_data(connection: sqlite3.Connection, erasure: Erasure) -> None:
    """The note's own steps, and any other that alone still holds its text, as a promotion may."""
    folder = erasure.store.real_folder or erasure.store.folder
    versioned = {digest for (digest,) in connection.execute(_VERSIONED)}
    for side in ('"before"', '"after"'):
        query = f"""SELECT s.rowid, path, digest, data FROM steps s
            JOIN contents ON digest = {side}"""
        doomed = []
        for row, path, digest, data in connection.execute(query):
            path = os.fsdecode(path)
            if path.startswith(f"{folder}/") and erasure.covers(path[len(folder) + 1 :]):
                doomed.append((row,))
            elif digest not in versioned:
                content = zlib.decompress(data)
                is_promoted = any(marker in content for marker in erasure.markers)
                if digest in erasure.digests or is_promoted or erasure.is_inside(content):
                    doomed.append((row,))
        connection.executemany(f"UPDATE steps SET {side} = NULL WHERE rowid = ?", doomed)


def _delete_search_tables() -> None:
    """Their locks stay, and are waited for, so that a search under way is not broken."""
    folder = locations.derived_folder()
    with contextlib.ExitStack() as stack:
        for file in sorted(glob.glob(f"{glob.escape(folder)}/*.lock")):
            stack.callback(os.close, descriptor := locks.open_private(file))
            locks.lock(descriptor)
        for parent, _, names in os.walk(folder):
            for name in names:
                if not name.endswith(".lock"):
                    os.unlink(os.path.join(parent, name))
