"""Taking the names of forgotten notes out of an index or a backup: a name can say it all."""

import json
import math
import os
import re
import sqlite3
import zlib

from ..claude.files import MEMORY_INDEX
from ..index import contents
from ..index.values import to_sql
from .by_note import Erasure
from .by_text import TextErasure

_FORGOTTEN = "forgotten"


def forget_file_names(connection: sqlite3.Connection, erasure: Erasure | TextErasure) -> None:
    """A note keeps its history under a name such as forgotten-12.md."""
    folders = {n: os.fsdecode(f) for n, f in connection.execute("SELECT id, folder FROM stores")}
    stand_ins: dict[tuple[int, object], str] = {}
    last = {}
    query = "SELECT id, store_id, file, old_file FROM file_events ORDER BY id"
    for number, store, *names in connection.execute(query).fetchall():
        for column, name in zip(("file", "old_file"), names, strict=True):
            last[store, name] = number
            if name and erasure.erases_name(folders[store], os.fsdecode(name), number):
                suffix = "-old" * (column == "old_file")
                new = stand_ins.setdefault((store, name), f"{_FORGOTTEN}-{number}{suffix}.md")
                change = f"UPDATE file_events SET {column} = ? WHERE id = ?"
                connection.execute(change, (new, number))
    # Only a backup still lists a file that is gone.
    for store, name in connection.execute("SELECT store_id, path FROM files").fetchall():
        number = last.get((store, name), math.inf)
        if erasure.erases_name(folders[store], os.fsdecode(name), number):
            change = "UPDATE OR REPLACE files SET path = ? WHERE store_id = ? AND path = ?"
            new = stand_ins.get((store, name), f"{_FORGOTTEN}.md")
            connection.execute(change, (new, store, name))


def forget_lines(connection: sqlite3.Connection, erasure: Erasure) -> None:
    """Versions of MEMORY.md lose only the note's line: they still restore the other notes'."""
    own = "store_id IN (SELECT id FROM stores WHERE folder = :folder)"
    key = {"folder": to_sql(erasure.store.folder), "file": MEMORY_INDEX}
    query = f"""SELECT digest, data FROM contents WHERE digest IN (
        SELECT digest FROM file_events WHERE {own} AND file = :file
        UNION SELECT digest FROM files WHERE {own} AND path = :file)"""
    for old, data in connection.execute(query, key).fetchall():
        if (shorter := erasure.without_lines(content := zlib.decompress(data))) == content:
            continue
        values = key | {"old": old, "new": contents.digest_of(shorter)}
        for change in (
            "INSERT OR IGNORE INTO contents VALUES (:new, :data)",
            f"UPDATE file_events SET digest = :new WHERE {own} AND file = :file AND digest = :old",
            f"""UPDATE files SET digest = NULL, ctime_ns = 0
                WHERE {own} AND path = :file AND digest = :old""",
        ):
            connection.execute(change, values | {"data": zlib.compress(shorter)})


def forget_journal_names(connection: sqlite3.Connection, erasure: Erasure | TextErasure) -> None:
    query = "SELECT rowid, path, source, new_folders FROM steps"
    for row, path, source, folders in connection.execute(query).fetchall():
        paths = [*map(os.fsdecode, filter(None, (path, source))), *json.loads(folders or "[]")]
        if any(map(erasure.erases_path, paths)):
            change = """UPDATE steps SET path = :path, source = iif(source IS NULL, NULL, :path),
                "before" = NULL, "after" = NULL, new_folders = NULL WHERE rowid = :row"""
            connection.execute(change, {"path": f"/{_FORGOTTEN}/note.md", "row": row})
    for number, summary in connection.execute("SELECT id, summary FROM operations").fetchall():
        if (new := _summary_without(erasure, old := os.fsdecode(summary))) != old:
            change = "UPDATE operations SET summary = ? WHERE id = ?"
            connection.execute(change, (to_sql(new), number))


def _summary_without(erasure: Erasure | TextErasure, summary: str) -> str:
    if isinstance(erasure, TextErasure):
        return (
            f"{summary.split()[0]} (the rest is forgotten)" if erasure.is_in(summary) else summary
        )
    for name in erasure.gone:
        if name in summary:
            summary = re.sub(rf"(?<= ){re.escape(name)}(?= |$)", "a forgotten note", summary)
    return summary
