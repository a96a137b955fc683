"""Writing the search table of passages. It holds only redacted text."""

import os
import sqlite3
from collections.abc import Iterable

from ..search import fts
from ..search.searched_notes import AgentNote
from ..sessions import catalog
from ..sessions.model import Role, Turn
from ..sessions.session import Session
from . import drafts, identifiers
from .drafts import NOTE, Draft
from .rows import position_of, rows_of, sources_of_day

# A change to this text starts the tables afresh, so raise the number when a passage's text or its
# searchable form changes. `prompt` is how many rows back the prompt of a passage's turn begins.
SCHEMA = f"""{catalog.SCHEMA};
-- passages: 4
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, size INTEGER DEFAULT 0, part INTEGER, is_headless INTEGER,
    store_id INTEGER, file BLOB, modified_at REAL, stamp TEXT
);
CREATE INDEX sources_of_part ON sources (part) WHERE part IS NOT NULL;
CREATE INDEX headless_sources ON sources (id) WHERE is_headless;
CREATE INDEX sources_of_store ON sources (store_id, modified_at) WHERE store_id IS NOT NULL;
CREATE TABLE stores (id INTEGER PRIMARY KEY, stamp TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, public_id TEXT, digest INTEGER, role TEXT, at REAL, prompt INTEGER,
    continues INTEGER, labels TEXT, context TEXT, text TEXT
);
CREATE INDEX passages_by_public_id ON passages (public_id);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE VIRTUAL TABLE words USING fts5(text, content = '', columnsize = 0, {fts.TOKENIZE});
CREATE TABLE unindexed (id INTEGER PRIMARY KEY);
CREATE TABLE removed (digest INTEGER, must_erase INTEGER);
CREATE TABLE marks (name TEXT PRIMARY KEY)
"""
_FARTHEST_CALL = 60  # rows before its result
_ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_LENGTH = 7
_HAS_VANISHED = "NOT EXISTS (SELECT 1 FROM passages WHERE digest = removed.digest)"


def whole_text(context: str, text: str) -> str:
    """The text whose meaning a passage has."""
    return f"{context}\n{text}" if context else text


class PassageTable(catalog.TurnListener):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.create_function("searchable", 3, _searchable)

    def add(self, part: int, session: Session, turns: Iterable[Turn]) -> None:
        source = self._source_of_part(part) or self._new_source(session.started_at or 0)
        row, prompt = self._end_of(source)
        for turn in turns:
            call = self._call_answered_by(turn, source, row)
            if call and turn.role is Role.ERROR:
                self._mark_as_failed(*call, turn, session.id)
                continue
            if turn.role is Role.USER:
                prompt = row
            if call:
                made: Iterable[Draft] = [drafts.of_result(turn, call[1])]
            else:
                made = drafts.of_turn(turn, session.project)
            for draft in made:
                if not position_of(row):
                    draft = drafts.as_opening(draft, session)
                self._insert(row, draft, session.id, turn.at, row - prompt)
                row += 1
        self._connection.execute(
            "UPDATE sources SET size = ?, part = ?, is_headless = ? WHERE id = ?",
            [position_of(row), part, session.is_headless, source],
        )

    def remove(self, part: int) -> None:
        source = self._source_of_part(part)
        if source:
            self._remove_source(source, must_erase=True)

    def set_notes(self, store_id: int, notes: list[AgentNote]) -> None:
        """Make the table agree with one store's notes."""
        query = "SELECT file, id, stamp, modified_at FROM sources WHERE store_id = ?"
        stored = {file: rest for file, *rest in self._connection.execute(query, [store_id])}
        for note in notes:
            source, stamp, modified_at = stored.pop(os.fsencode(note.file), (None, None, None))
            if stamp != note.stamp:
                if source:
                    self._remove_source(source, must_erase=False)
                self._add_note(store_id, note)
            elif modified_at != note.modified_at:
                update = "UPDATE sources SET modified_at = ? WHERE id = ?"
                self._connection.execute(update, [note.modified_at, source])
        for source, *_ in stored.values():
            self._remove_source(source, must_erase=True)

    def index_words(self) -> None:
        """Make the new passages searchable.

        They go in at once and in order, since FTS5 flushes whenever a row id is below the last.
        """
        if self._connection.execute("SELECT 1 FROM unindexed").fetchone():
            with self._connection:
                self._connection.execute(
                    "INSERT INTO words (rowid, text) SELECT id, searchable(labels, context, text)"
                    " FROM unindexed CROSS JOIN passages USING (id) ORDER BY unindexed.id"
                )
                self._connection.execute("DELETE FROM unindexed")

    def vanished_digests(self) -> list[int]:
        """The digests of removed passages whose text no other passage has."""
        query = f"SELECT digest FROM removed WHERE {_HAS_VANISHED}"
        return [digest for (digest,) in self._connection.execute(query)]

    def erase_traces(self) -> None:
        """Erase the words of removed passages, which FTS5 keeps until its segments are merged."""
        if not self._connection.execute("SELECT 1 FROM removed").fetchone():
            return
        query = f"SELECT 1 FROM removed WHERE must_erase AND {_HAS_VANISHED}"
        with self._connection:
            if self._connection.execute(query).fetchone():
                self._connection.execute("INSERT INTO words (words) VALUES ('optimize')")
            self._connection.execute("DELETE FROM removed")

    def _source_of_part(self, part: int) -> int | None:
        row = self._connection.execute("SELECT id FROM sources WHERE part = ?", [part]).fetchone()
        return int(row[0]) if row else None

    def _new_source(self, began_at: float) -> int:
        insert = """INSERT INTO sources (id)
            SELECT ifnull(max(id) + 1, ?1) FROM sources WHERE id BETWEEN ?1 AND ?2"""
        return self._connection.execute(insert, sources_of_day(began_at)).lastrowid or 0

    def _end_of(self, source: int) -> tuple[int, int]:
        """The source's next free row, and the row of its latest prompt."""
        query = """SELECT id + 1, id - prompt FROM passages
            WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1"""
        first, last = rows_of(source)
        return self._connection.execute(query, [first, last]).fetchone() or (first, first)

    def _call_answered_by(self, turn: Turn, source: int, end: int) -> tuple[int, str] | None:
        """The row and the text of the command whose error or output this turn is."""
        if turn.role not in (Role.ERROR, Role.OUTPUT):
            return None
        query = """SELECT id, text FROM passages
            WHERE id BETWEEN ? AND ? AND role = ? ORDER BY id DESC"""
        start = max(rows_of(source)[0], end - _FARTHEST_CALL)
        for row, command in self._connection.execute(query, [start, end, Role.COMMAND]):
            if drafts.is_call_of(turn, command):
                return row, command
        return None

    def _mark_as_failed(self, row: int, command: str, error: Turn, session_id: str) -> None:
        """Join a command and its error in one passage, so that it never seems to have worked."""
        query = "SELECT at, prompt FROM passages WHERE id = ?"
        at, prompt = self._connection.execute(query, [row]).fetchone()
        self._remove_rows(row, row, must_erase=False)
        self._insert(row, drafts.of_result(error, command), session_id, at, prompt)

    def _add_note(self, store_id: int, note: AgentNote) -> None:
        source = self._new_source(note.modified_at)
        passages = list(drafts.of_note(note))
        for row, draft in enumerate(passages, rows_of(source)[0]):
            self._insert(row, draft, note.path, None, position_of(row))
        self._connection.execute(
            "UPDATE sources SET (size, store_id, file, modified_at, stamp) = (?, ?, ?, ?, ?)"
            " WHERE id = ?",
            [len(passages), store_id, os.fsencode(note.file), note.modified_at, note.stamp, source],
        )

    def _insert(self, row: int, draft: Draft, name: str, at: float | None, prompt: int) -> None:
        context = fts.normalised(draft.context)
        text = fts.normalised(draft.text)
        digest = _digest(whole_text(context, text))
        # An edit moves a note's passages. A conversation only grows, and may repeat itself.
        position = 0 if draft.role == NOTE else position_of(row)
        public_id = _public_id(f"{name} {position} {digest}")
        texts = [fts.normalised(draft.labels), context, text]
        self._connection.execute(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [row, public_id, digest, draft.role, at, prompt, draft.continues, *texts],
        )
        self._connection.execute("INSERT INTO unindexed VALUES (?)", [row])

    def _remove_source(self, source: int, *, must_erase: bool) -> None:
        self._remove_rows(*rows_of(source), must_erase=must_erase)
        self._connection.execute("DELETE FROM sources WHERE id = ?", [source])

    def _remove_rows(self, first: int, last: int, *, must_erase: bool) -> None:
        among = "WHERE id BETWEEN ? AND ?"
        for statement in (
            "INSERT INTO words (words, rowid, text)"
            " SELECT 'delete', id, searchable(labels, context, text)"
            f" FROM passages {among} AND id NOT IN unindexed",
            f"INSERT INTO removed SELECT digest, {must_erase:d} FROM passages {among}",
            f"DELETE FROM passages {among}",
            f"DELETE FROM unindexed {among}",
        ):
            self._connection.execute(statement, [first, last])


def _searchable(*texts: str) -> str:
    return identifiers.searchable("\n".join(texts))


def _digest(text: str) -> int:
    import hashlib  # it loads OpenSSL, which a question that finds nothing new is spared

    hashed = hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def _public_id(identity: str) -> str:
    bits = _digest(identity)
    return "".join(_ID_LETTERS[bits >> 5 * place & 31] for place in range(_ID_LENGTH))
