"""Erasing kept content, so that no byte of it stays in any file of ours."""

import contextlib
import glob
import json
import math
import os
import sqlite3
import zlib

from .. import locations
from ..claude.files import read_regular
from ..disk import locks
from ..errors import Failure
from ..index import backups
from ..index.database import Index
from ..index.values import to_sql
from ..notes.references import decode
from . import scrub_names
from .by_note import Erasure
from .by_text import TextErasure

_READER_PATIENCE = 15  # seconds
_SIDES = ('"before"', '"after"')
_VERSIONED = """SELECT digest FROM files WHERE digest IS NOT NULL
    UNION SELECT digest FROM file_events WHERE digest IS NOT NULL"""


def erase(erasure: Erasure | TextErasure, index: Index) -> None:
    """It scrubs even if nothing is left to erase, so running it again ends an interrupted one."""
    with index.locked():
        for backup in backups.existing(index.file):
            if backups.is_sound(backup):
                _scrub(backup, erasure)
            else:
                os.unlink(backup)
        for file in [*backups.set_aside(index.file), *backups.leftovers(index.file)]:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(file)
        is_clean = _scrub(index.file, erasure)
    # Last: by now no reader has a snapshot from which a search table could be filled again.
    _delete_search_tables()
    if isinstance(erasure, TextErasure):
        _delete_pending_syncs(erasure)
    if not is_clean:
        raise Failure(
            "another program is reading the index, so the old bytes are still in its files",
            "Close that program, then run this command again.",
        )


def _scrub(file: str, erasure: Erasure | TextErasure) -> bool:
    connection = sqlite3.connect(file, timeout=_READER_PATIENCE, isolation_level=None)
    with contextlib.closing(connection):
        connection.execute("PRAGMA secure_delete = ON")
        # A backup may be from before there was a journal.
        query = "SELECT 1 FROM sqlite_master WHERE name = 'steps'"
        has_journal = bool(connection.execute(query).fetchall())
        # Whatever a reader would hold up is tried first: a second run needs what this one erases.
        if not _checkpoint(connection):
            return False
        connection.execute("BEGIN IMMEDIATE")
        if isinstance(erasure, TextErasure):
            _forget_text(connection, erasure, has_journal)
        else:
            _forget_versions(connection, erasure)
            scrub_names.forget_lines(connection, erasure)
            if has_journal:
                _forget_undo_data(connection, erasure)
        scrub_names.forget_file_names(connection, erasure)
        if has_journal:
            scrub_names.forget_journal_names(connection, erasure)
            held = f'{_VERSIONED} UNION SELECT "before" FROM steps UNION SELECT "after" FROM steps'
            kept = f"SELECT digest FROM ({held}) WHERE digest IS NOT NULL"
            connection.execute(f"DELETE FROM contents WHERE digest NOT IN ({kept})")
        else:
            connection.execute(f"DELETE FROM contents WHERE digest NOT IN ({_VERSIONED})")
        connection.execute("COMMIT")
        # Content that retention dropped earlier may still lie in free pages.
        connection.execute("VACUUM")
        return _checkpoint(connection)


def _checkpoint(connection: sqlite3.Connection) -> bool:
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _forget_text(connection: sqlite3.Connection, erasure: TextErasure, has_journal: bool) -> None:
    kept = connection.execute("SELECT digest, data FROM contents")
    doomed = [digest for digest, data in kept if erasure.is_in(decode(zlib.decompress(data)))]
    among = "IN (SELECT value FROM json_each(?))"
    changes = [
        f"""UPDATE stores SET fingerprint = NULL
            WHERE id IN (SELECT store_id FROM files WHERE digest {among})""",
        f"UPDATE files SET digest = NULL, ctime_ns = 0 WHERE digest {among}",
        f"UPDATE file_events SET digest = NULL WHERE digest {among}",
    ]
    if has_journal:
        changes += [f"UPDATE steps SET {side} = NULL WHERE {side} {among}" for side in _SIDES]
    for change in changes:
        connection.execute(change, (json.dumps(doomed),))
    for store_id, reason in connection.execute("SELECT id, pin_reason FROM stores").fetchall():
        if reason and erasure.is_in(os.fsdecode(reason)):
            connection.execute("UPDATE stores SET pin_reason = NULL WHERE id = ?", (store_id,))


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
    versioned = {digest for (digest,) in connection.execute(_VERSIONED)}
    for side in _SIDES:
        query = f"""SELECT s.rowid, path, digest, data FROM steps s
            JOIN contents ON digest = {side}"""
        doomed = []
        for row, path, digest, data in connection.execute(query):
            path, content = os.fsdecode(path), zlib.decompress(data)
            if erasure.erases_step(path, digest, content, is_versioned=digest in versioned):
                doomed.append((row,))
        connection.executemany(f"UPDATE steps SET {side} = NULL WHERE rowid = ?", doomed)


def _delete_pending_syncs(erasure: TextErasure) -> None:
    """They quote a session's goal. Without one, its event id still guards against a repeat."""
    for file in glob.glob(f"{glob.escape(locations.data_folder())}/sync/*"):
        with contextlib.suppress(FileNotFoundError, ValueError):
            saved = json.loads(read_regular(file))
            if erasure.is_in(json.dumps(saved, ensure_ascii=False)):
                os.unlink(file)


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
