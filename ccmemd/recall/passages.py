"""The search table of passages. Text is redacted before any of it is stored."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable

from ..claude import notes as note_format
from ..claude.files import as_text
from ..search import fts
from ..search.searched_notes import AgentNote
from ..secrets.conversations import redact
from ..sessions import catalog
from ..sessions.chunking import chunks
from ..sessions.model import Turn
from ..sessions.session import Session

# A source is a session in one log, or a note. A passage's row id is its source's id followed by
# its position there, so its neighbours and its source are known without a look-up.
SCHEMA = f"""{catalog.SCHEMA};
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, part INTEGER,
    store_id INTEGER, file BLOB, modified_at REAL, stamp TEXT
);
CREATE INDEX sources_of_log ON sources (part) WHERE part IS NOT NULL;
CREATE INDEX sources_of_store ON sources (store_id, modified_at) WHERE store_id IS NOT NULL;
CREATE TABLE stores (id INTEGER PRIMARY KEY, stamp TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, public_id TEXT, digest INTEGER, role TEXT, at REAL,
    title TEXT, text TEXT
);
CREATE INDEX passages_by_public_id ON passages (public_id);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE VIRTUAL TABLE words USING fts5(text, content = '', {fts.TOKENIZE});
CREATE TABLE unindexed (id INTEGER PRIMARY KEY);
CREATE TABLE removed (digest INTEGER, must_erase INTEGER);
CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT)
"""
NOTE = "note"
POSITION_BITS = 24
_LENGTH = 700
_LONGEST_TITLE = 200
_ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_LENGTH = 7


def source_of(row_id: int) -> int:
    return row_id >> POSITION_BITS


def rows_of(source: int) -> tuple[int, int]:
    """The first and the last row id that a source's passages can have."""
    return source << POSITION_BITS, (source + 1 << POSITION_BITS) - 1


def with_title(title: str, text: str) -> str:
    return f"{title}\n{text}" if title else text


class Passages(catalog.TurnListener):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.create_function("searchable", 2, lambda *row: fts.searchable(with_title(*row)))

    def add(self, part: int, session: Session, turns: Iterable[Turn]) -> None:
        query = "SELECT id FROM sources WHERE part = ?"
        insert = "INSERT INTO sources (part) VALUES (?)"
        known = self._connection.execute(query, [part]).fetchone()
        source = known[0] if known else self._connection.execute(insert, [part]).lastrowid or 0
        for turn in turns:
            self._add(source, session.id, str(turn.role), turn.at, "", turn.text)

    def remove(self, part: int) -> None:
        query = "SELECT id FROM sources WHERE part = ?"
        for (source,) in self._connection.execute(query, [part]).fetchall():
            self._remove(source, must_erase=True)

    def set_notes(self, store_id: int, notes: list[AgentNote]) -> None:
        """Make the table agree with one store's notes."""
        query = "SELECT file, id, stamp, modified_at FROM sources WHERE store_id = ?"
        stored = {file: rest for file, *rest in self._connection.execute(query, [store_id])}
        for note in notes:
            source, stamp, modified_at = stored.pop(os.fsencode(note.file), (None, None, None))
            if stamp != note.stamp:
                if source:
                    self._remove(source, must_erase=False)
                self._add_note(store_id, note)
            elif modified_at != note.modified_at:
                update = "UPDATE sources SET modified_at = ? WHERE id = ?"
                self._connection.execute(update, [note.modified_at, source])
        for source, *_ in stored.values():
            self._remove(source, must_erase=True)

    def index_words(self) -> None:
        """All at once and in order, since FTS5 flushes whenever a row id is lower than the last."""
        if self._connection.execute("SELECT 1 FROM unindexed").fetchone():
            with self._connection:
                self._connection.execute(
                    "INSERT INTO words (rowid, text) SELECT id, searchable(title, text)"
                    " FROM unindexed CROSS JOIN passages USING (id) ORDER BY unindexed.id"
                )
                self._connection.execute("DELETE FROM unindexed")

    def vanished_digests(self) -> list[int]:
        """Of removed passages whose text no other passage has."""
        query = "SELECT digest FROM removed WHERE digest NOT IN (SELECT digest FROM passages)"
        return [digest for (digest,) in self._connection.execute(query)]

    def erase_traces(self) -> None:
        """FTS5 keeps the words of a deleted row until its segments are merged."""
        (must_erase,) = self._connection.execute("SELECT max(must_erase) FROM removed").fetchone()
        with self._connection:
            if must_erase:
                self._connection.execute("INSERT INTO words (words) VALUES ('optimize')")
            if must_erase is not None:
                self._connection.execute("DELETE FROM removed")

    def _add_note(self, store_id: int, note: AgentNote) -> None:
        row = [store_id, os.fsencode(note.file), note.modified_at, note.stamp]
        insert = "INSERT INTO sources VALUES (NULL, NULL, ?, ?, ?, ?)"
        source = self._connection.execute(insert, row).lastrowid or 0
        text = redact(as_text(note.read() or b"").replace("\r\n", "\n")).text
        parsed = note_format.parse(text)
        title = redact(note_format.title(note.file, text)).text[:_LONGEST_TITLE]
        body = f"{parsed.description or ''}\n\n{parsed.body.strip()}"
        self._add(source, note.path, NOTE, None, fts.normalised(title), body)

    def _add(
        self, source: int, name: str, role: str, at: float | None, title: str, redacted: str
    ) -> None:
        query = "SELECT ifnull(max(id) + 1, ?1) FROM passages WHERE id BETWEEN ?1 AND ?2"
        (first,) = self._connection.execute(query, rows_of(source)).fetchone()
        for row_id, text in enumerate(chunks(fts.normalised(redacted), _LENGTH), first):
            # An edit moves a note's passages. A conversation only grows, and may repeat itself.
            position = 0 if role == NOTE else row_id - rows_of(source)[0]
            digest = _digest(with_title(title, text))
            row = [row_id, _public_id(f"{name} {position} {digest}"), digest, role, at, title, text]
            self._connection.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            self._connection.execute("INSERT INTO unindexed VALUES (?)", [row_id])

    def _remove(self, source: int, *, must_erase: bool) -> None:
        among = "WHERE id BETWEEN {:d} AND {:d}".format(*rows_of(source))
        for statement in (
            "INSERT INTO words (words, rowid, text) SELECT 'delete', id, searchable(title, text)"
            f" FROM passages {among} AND id NOT IN unindexed",
            f"INSERT INTO removed SELECT digest, {must_erase:d} FROM passages {among}",
            f"DELETE FROM passages {among}",
            f"DELETE FROM unindexed {among}",
            f"DELETE FROM sources WHERE id = {source:d}",
        ):
            self._connection.execute(statement)


def _digest(text: str) -> int:
    hashed = hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def _public_id(identity: str) -> str:
    bits = _digest(identity)
    return "".join(_ID_LETTERS[bits >> 5 * place & 31] for place in range(_ID_LENGTH))
