"""The catalog's tables, as a refresh reads and writes them."""

import dataclasses
import json
import os
import sqlite3
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .reading import ReadingMark
from .session import Session

# A change to this text starts the tables afresh, so raise the number when a reader changes.
SCHEMA = """
-- readers: 10
CREATE TABLE logs (
    id INTEGER PRIMARY KEY, agent TEXT, path BLOB, stamp TEXT, damaged INTEGER, mark TEXT
);
CREATE TABLE excluded_folders (folder BLOB);  -- those that the logs were searched for
CREATE INDEX logs_by_path ON logs (path);
CREATE INDEX damaged_logs ON logs (path) WHERE damaged;
CREATE TABLE parts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    log_id INTEGER,
    name TEXT,            -- the session that the log's records name, or '' in a transcript
    session TEXT,         -- the one that it counts to
    own_id TEXT,          -- which differs for a subagent
    is_subagent INTEGER,
    is_excluded INTEGER,  -- by its own folders
    is_withheld INTEGER,
    may_be_in_worktree INTEGER,
    directories TEXT,
    fields TEXT,
    UNIQUE (log_id, name)
);
CREATE INDEX parts_by_session ON parts (session, is_subagent, is_withheld, is_excluded, log_id);
CREATE INDEX parts_of_subagents ON parts (own_id) WHERE is_subagent;
CREATE INDEX parts_by_directories ON parts (directories, session);
CREATE INDEX excluded_parts ON parts (session) WHERE is_excluded;
CREATE INDEX parts_in_worktrees ON parts (session) WHERE may_be_in_worktree
"""
_FIELDS = [field.name for field in dataclasses.fields(Session)]


class LogRow(NamedTuple):
    id: int
    stamp: str


class PartRow(NamedTuple):
    id: int
    log_id: int
    session: str
    is_subagent: bool
    is_withheld: bool


def session_from(fields: str) -> Session:
    return Session(*json.loads(fields))


class CatalogTables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute("PRAGMA secure_delete = ON")

    def logs(self) -> dict[tuple[str, str], LogRow]:
        """The logs by agent and path."""
        rows = self._execute("SELECT agent, path, id, stamp FROM logs")
        return {
            (agent, os.fsdecode(path)): LogRow(log_id, stamp) for agent, path, log_id, stamp in rows
        }

    def add_log(self, agent: str, path: str) -> LogRow:
        insert = "INSERT INTO logs VALUES (NULL, ?, ?, '', 0, '{}')"
        return LogRow(self._execute(insert, [agent, os.fsencode(path)]).lastrowid or 0, "")

    def save_log(self, log_id: int, stamp: str, mark: ReadingMark | None) -> None:
        """Without a mark, the log is next read from the top."""
        update = "UPDATE logs SET stamp = ?, damaged = ?, mark = ? WHERE id = ?"
        saved = json.dumps(mark.as_json() if mark else {})
        self._execute(update, [stamp, mark.damaged if mark else 0, saved, log_id])

    def delete_log(self, log_id: int) -> None:
        self._execute("DELETE FROM logs WHERE id = ?", [log_id])

    def place_in(self, log_id: int) -> tuple[str, ReadingMark | None]:
        """The log's stamp and mark, as of its last reading."""
        stamp, mark = self._execute(
            "SELECT stamp, mark FROM logs WHERE id = ?", [log_id]
        ).fetchone()
        return stamp, ReadingMark.from_json(json.loads(mark))

    def mark_of_file(self, path: str) -> ReadingMark | None:
        row = self._execute("SELECT id FROM logs WHERE path = ?", [os.fsencode(path)]).fetchone()
        return self.place_in(row[0])[1] if row else None

    def damaged_logs(self) -> list[tuple[str, int]]:
        """The path of each log with records that could not be read, and their number."""
        query = """SELECT path, damaged FROM logs WHERE damaged AND NOT EXISTS (
            SELECT 1 FROM parts WHERE log_id = logs.id AND name = '' AND is_withheld
        ) ORDER BY path"""
        return [(os.fsdecode(path), damaged) for path, damaged in self._execute(query)]

    def parts(self) -> list[PartRow]:
        query = "SELECT id, log_id, session, is_subagent, is_withheld FROM parts"
        return list(map(PartRow._make, self._execute(query)))

    def session_in(self, log_id: int, name: str) -> Session | None:
        query = "SELECT fields FROM parts WHERE log_id = ? AND name = ?"
        row = self._execute(query, [log_id, name]).fetchone()
        return session_from(row[0]) if row else None

    def save_part(self, log_id: int, name: str, session: Session, *, is_excluded: bool) -> int:
        """Returns its id."""
        place = [log_id, name]
        self._execute("INSERT OR IGNORE INTO parts (log_id, name) VALUES (?, ?)", place)
        query = "SELECT id FROM parts WHERE log_id = ? AND name = ?"
        part: int = self._execute(query, place).fetchone()[0]
        update = """UPDATE parts SET session = ?, own_id = ?, is_subagent = ?, is_excluded = ?,
            is_withheld = 0, may_be_in_worktree = ?, directories = ?, fields = ? WHERE id = ?"""
        values = [session.counts_to, session.id, session.is_subagent, is_excluded]
        values += [
            session.may_be_in_worktree,
            json.dumps(session.directories),
            _as_fields(session),
            part,
        ]
        self._execute(update, values)
        return part

    def withhold(self, part: int) -> None:
        """Leave of a part only the folders, by which it is judged again."""
        (fields,) = self._execute("SELECT fields FROM parts WHERE id = ?", [part]).fetchone()
        untitled = _as_fields(dataclasses.replace(session_from(fields), title=""))
        self._execute("UPDATE parts SET is_withheld = 1, fields = ? WHERE id = ?", [untitled, part])

    def delete_parts(self, log_id: int) -> list[int]:
        """Returns their ids."""
        rows = self._execute("SELECT id FROM parts WHERE log_id = ?", [log_id]).fetchall()
        self._execute("DELETE FROM parts WHERE log_id = ?", [log_id])
        return [part for (part,) in rows]

    def switch_exclusions(self, folders: Iterable[str]) -> bool:
        """Record what is excluded. Returns whether the logs were read with less of it in mind."""
        now = set(map(os.fsencode, folders))
        before = {folder for (folder,) in self._execute("SELECT folder FROM excluded_folders")}
        if now != before:
            self._execute("DELETE FROM excluded_folders")
            for folder in now:
                self._execute("INSERT INTO excluded_folders VALUES (?)", [folder])
        return not now <= before

    def excluded_sessions(self) -> set[str]:
        rows = self._execute("SELECT session FROM parts WHERE is_excluded")
        return {session for (session,) in rows}

    def judge_again(self, is_excluded: Callable[[Session], bool]) -> bool:
        """Returns whether the answer for any part has changed."""
        rows = self._execute("SELECT id, is_excluded, fields FROM parts").fetchall()
        changed = [part for part, was, fields in rows if is_excluded(session_from(fields)) != was]
        for part in changed:
            self._execute("UPDATE parts SET is_excluded = NOT is_excluded WHERE id = ?", [part])
        return bool(changed)


def _as_fields(session: Session) -> str:
    return json.dumps([getattr(session, name) for name in _FIELDS])
