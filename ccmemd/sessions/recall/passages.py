"""The search table of passages. Text is redacted before any of it is stored."""

import os
import sqlite3

from ...claude import notes as note_format
from ...claude.files import as_text
from ...search import fts
from ...search.agent_notes import AgentNote
from ...text.progress import Report
from .. import catalog
from ..catalog import SessionInLog
from ..chunking import chunks
from ..model import Fact
from ..redaction import redact

SCHEMA = f"""{catalog.SCHEMA};
CREATE TABLE notes (id INTEGER PRIMARY KEY, path BLOB, stamp TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, log_id INTEGER, name TEXT, note_id INTEGER, role TEXT, at REAL,
    title TEXT, text TEXT
);
CREATE INDEX passages_of_log ON passages (log_id) WHERE log_id IS NOT NULL;
CREATE INDEX passages_of_note ON passages (note_id) WHERE note_id IS NOT NULL;
CREATE VIRTUAL TABLE words USING fts5(text, content = '', {fts.TOKENIZE});
CREATE TABLE erasures (passages INTEGER)
"""
NOTE = "note"
_LENGTH = 700
_LONGEST_TITLE = 200
_NOTES_PER_COMMIT = 2000


class Passages(catalog.MessageListener):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.create_function("searchable", 2, _searchable)

    def heard(self, place: SessionInLog, fact: Fact) -> None:
        self._add((*place, None, fact.role, fact.at), "", redact(fact.text).text)

    def forget(self, log_id: int) -> None:
        self._remove("log_id", log_id, erase=True)

    def follow_notes(self, notes: list[AgentNote], report: Report) -> dict[str, int]:
        """Make the table agree with these notes. Returns their ids in it, by path."""
        rows = self._connection.execute("SELECT path, id, stamp FROM notes")
        stored = {path: (note_id, stamp) for path, note_id, stamp in rows}
        ids, stale = {}, []
        for note in notes:
            note_id, stamp = stored.pop(os.fsencode(note.path), (None, None))
            if stamp == note.stamp:
                ids[note.path] = note_id
            else:
                stale.append((note_id, note))
        for note_id, _ in stored.values():
            self._remove("note_id", note_id, erase=True)
            self._connection.execute("DELETE FROM notes WHERE id = ?", [note_id])
        for done, (note_id, note) in enumerate(stale, 1):
            ids[note.path] = self._replace(note_id, note)
            report(done, len(stale))
            if done % _NOTES_PER_COMMIT == 0:
                self._connection.commit()
        self._connection.commit()
        return ids

    def erase_traces(self) -> None:
        """FTS5 keeps the words of a deleted row until its segments are merged."""
        if self._connection.execute("SELECT 1 FROM erasures").fetchone():
            with self._connection:
                self._connection.execute("INSERT INTO words (words) VALUES ('optimize')")
                self._connection.execute("DELETE FROM erasures")

    def _replace(self, old_id: int | None, note: AgentNote) -> int:
        if old_id:
            self._remove("note_id", old_id, erase=False)
        row = [old_id, os.fsencode(note.path), note.stamp]
        note_id = self._connection.execute("REPLACE INTO notes VALUES (?, ?, ?)", row).lastrowid
        text = redact(as_text(note.read() or b"").replace("\r\n", "\n")).text
        parsed = note_format.parse(text)
        title = redact(note_format.title(note.file, text)).text[:_LONGEST_TITLE]
        body = f"{parsed.description or ''}\n\n{parsed.body.strip()}"
        self._add((None, None, note_id, NOTE, None), title, body)
        return note_id or 0

    def _add(self, origin: tuple[object, ...], title: str, redacted: str) -> None:
        title = fts.normalised(title)
        for text in chunks(fts.normalised(redacted), _LENGTH):
            row = self._connection.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", [*origin, title, text]
            )
            words = [row.lastrowid, _searchable(title, text)]
            self._connection.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", words)

    def _remove(self, column: str, value: int, *, erase: bool) -> None:
        rows = f"FROM passages WHERE {column} = {value:d}"
        # Merely asking FTS5 to delete makes it flush, which would slow the first build.
        if self._connection.execute(f"SELECT 1 {rows}").fetchone():
            self._connection.execute(
                "INSERT INTO words (words, rowid, text)"
                f" SELECT 'delete', id, searchable(title, text) {rows}"
            )
            removed = self._connection.execute(f"DELETE {rows}").rowcount
            if erase:
                self._connection.execute("INSERT INTO erasures VALUES (?)", [removed])


def _searchable(title: str, text: str) -> str:
    return fts.searchable(f"{title}\n{text}")
