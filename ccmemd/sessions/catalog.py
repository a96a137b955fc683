"""Every session, from a table that follows the logs by reading only what was appended."""

import contextlib
import dataclasses
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import IO, NamedTuple

from ..claude.files import ABSENT
from ..errors import explain
from ..search.derived import open_derived
from ..text.display import count, short_path
from . import fields
from .logs import noting_unreadable_folders, open_log, read_facts
from .model import Fact, Log
from .session import EMPTY, HISTORY, UNKNOWN, UNREADABLE, Session
from .sources import every_source

# A change to this text starts the tables afresh, so raise the number when a reader changes.
SCHEMA = """
-- readers: 3
CREATE TABLE logs (
    id INTEGER PRIMARY KEY, agent TEXT, path BLOB, stamp TEXT, offset INTEGER, edges INTEGER,
    damaged INTEGER
);
CREATE TABLE sessions (log_id INTEGER, name TEXT, fields TEXT, PRIMARY KEY (log_id, name))
"""
_EDGE = 4096
_COMMIT_EVERY = 2.0

Progress = Callable[[int, int], None]
Place = tuple[int, str]  # a log's id, and the session that its records name ("" in a transcript)


class Listener:
    """Told of the conversation as it is read, in the same transaction."""

    def heard(self, place: Place, fact: Fact) -> None:
        pass

    def forget(self, log_id: int) -> None:
        pass


class Found(NamedTuple):
    session: Session
    log: Log
    place: Place


class Catalog(NamedTuple):
    found: list[Found]  # newest first, each session once
    problems: list[str]


class _Mark(NamedTuple):
    """How far a log has been read."""

    id: int
    stamp: str = ""
    offset: int = 0
    edges: int = 0
    damaged: int = 0  # how many records before the offset could not be read


def load(roots: Sequence[str], report: Progress, *, keep: bool = True) -> Catalog:
    """Without `keep`, everything is read afresh and nothing is written."""
    if keep:
        with open_derived("sessions", SCHEMA) as connection:
            return refresh(connection, roots, report, Listener())
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(SCHEMA)
        return refresh(connection, roots, report, Listener())


def refresh(
    connection: sqlite3.Connection, roots: Sequence[str], report: Progress, listener: Listener
) -> Catalog:
    connection.execute("PRAGMA secure_delete = ON")
    marks = {
        (agent, os.fsdecode(path)): _Mark(log_id, *rest)
        for log_id, agent, path, *rest in connection.execute("SELECT * FROM logs")
    }
    logs: dict[int, Log] = {}
    stale = []
    with noting_unreadable_folders() as errors:
        for agent, log, info in _existing_logs(roots, errors):
            mark = marks.pop((agent, log.path), None) or _enter(connection, agent, log)
            logs[mark.id] = log
            stamp = f"{info.st_ino} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"
            if stamp != mark.stamp:
                stale.append((agent, log, mark, stamp, info))
    for mark in marks.values():
        _forget(connection, mark.id, listener)
        connection.execute("DELETE FROM logs WHERE id = ?", [mark.id])
    done, total, committed = 0, sum(info.st_size for *_, info in stale), time.monotonic()
    for agent, log, mark, stamp, info in stale:
        reading = _Reading(connection, listener, agent, log, mark, info)
        try:
            for offset in reading.run(stamp):
                report(done + min(offset, info.st_size), total)
        except OSError as error:
            errors.append(OSError(error.errno, error.strerror or str(error), log.path))
            reading.give_up()
        done += info.st_size
        if time.monotonic() - committed > _COMMIT_EVERY:
            connection.commit()
            committed = time.monotonic()
    connection.commit()
    return Catalog(_merged(connection, logs), [*map(explain, errors), *_damage(connection)])


def _damage(connection: sqlite3.Connection) -> Iterator[str]:
    query = "SELECT path, damaged FROM logs WHERE damaged ORDER BY path"
    for path, damaged in connection.execute(query):
        records = count(damaged, "record")
        yield f"{short_path(os.fsdecode(path))}: skipped {records} (damaged or too large)"


def _existing_logs(
    roots: Sequence[str], errors: list[OSError]
) -> Iterator[tuple[str, Log, os.stat_result]]:
    seen = set()
    for agent, source in every_source().items():
        for log in source.logs(roots):
            try:
                info = os.stat(log.path)
            except ABSENT:
                continue
            except OSError as error:
                errors.append(error)
                continue
            if (info.st_dev, info.st_ino) not in seen:  # people link project folders together
                seen.add((info.st_dev, info.st_ino))
                yield agent, log, info


def _enter(connection: sqlite3.Connection, agent: str, log: Log) -> _Mark:
    row = [agent, os.fsencode(log.path)]
    return _Mark(
        connection.execute("INSERT INTO logs VALUES (NULL, ?, ?, '', 0, 0, 0)", row).lastrowid or 0
    )


def _forget(connection: sqlite3.Connection, log_id: int, listener: Listener) -> None:
    connection.execute("DELETE FROM sessions WHERE log_id = ?", [log_id])
    listener.forget(log_id)


@dataclasses.dataclass
class _Reading:
    """Bringing one log's rows up to date."""

    connection: sqlite3.Connection
    listener: Listener
    agent: str
    log: Log
    mark: _Mark
    info: os.stat_result

    def run(self, stamp: str) -> Iterator[int]:
        """Yields the offset as it goes."""
        sessions: dict[str, Session] = {}
        with open_log(self.log.path) as stream:
            offset = self.mark.offset if self._was_only_appended_to(stream) else 0
            damaged = self.mark.damaged if offset else 0
            if not offset:
                _forget(self.connection, self.mark.id, self.listener)
            if self.log.session:
                sessions[""] = self._resume("")
            for fact, end in read_facts(self.log, stream, offset):
                if fact and fact.is_damaged:
                    damaged += 1
                elif fact and (self.log.session or fact.session):
                    name = "" if self.log.session else fact.session
                    if name not in sessions:
                        sessions[name] = self._resume(name)
                    if sessions[name].add(fact):
                        self.listener.heard((self.mark.id, name), fact)
                offset = end
                yield offset
            edges = _edges(stream, offset) if self._can_grow() else 0
        if self.log.session and not sessions[""].schema:
            # Read from the top next time, since its first line may only have been torn.
            sessions[""].schema = UNKNOWN if self.info.st_size else EMPTY
            offset = damaged = 0
        self._save(sessions, _Mark(self.mark.id, stamp, offset, edges, damaged))

    def give_up(self) -> None:
        """Keep nothing of a log that cannot be read, and try it again next time."""
        _forget(self.connection, self.mark.id, self.listener)
        listed = {"": dataclasses.replace(self._resume(""), schema=UNREADABLE)}
        self._save(listed if self.log.session else {}, _Mark(self.mark.id))

    def _can_grow(self) -> bool:
        return self.log.path.endswith(".jsonl")

    def _was_only_appended_to(self, stream: IO[bytes]) -> bool:
        if not self.mark.offset or not self._can_grow():
            return False
        inode, size = map(int, self.mark.stamp.split()[:2])
        has_grown = inode == self.info.st_ino and size < self.info.st_size
        return has_grown and _edges(stream, self.mark.offset) == self.mark.edges

    def _resume(self, name: str) -> Session:
        query = "SELECT fields FROM sessions WHERE log_id = ? AND name = ?"
        if row := self.connection.execute(query, [self.mark.id, name]).fetchone():
            return Session(*json.loads(row[0]))
        session_id = name or fields.identifier(self.log.session)
        return Session(self.agent, session_id, self.log.path, HISTORY if name else "")

    def _save(self, sessions: dict[str, Session], mark: _Mark) -> None:
        for name, session in sessions.items():
            session.ended_at = session.ended_at or fields.moment(self.info.st_mtime)
            values = [getattr(session, field.name) for field in dataclasses.fields(session)]
            row = [mark.id, name, json.dumps(values)]
            self.connection.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", row)
        update = "UPDATE logs SET stamp = ?, offset = ?, edges = ?, damaged = ? WHERE id = ?"
        self.connection.execute(update, [*mark[1:], mark.id])


def _edges(stream: IO[bytes], offset: int) -> int:
    """A checksum of both ends of what has been read."""
    checksum = 0
    for start in (0, max(0, offset - _EDGE)):
        stream.seek(start)
        checksum = zlib.crc32(stream.read(min(_EDGE, offset)), checksum)
    return checksum


def _merged(connection: sqlite3.Connection, logs: dict[int, Log]) -> list[Found]:
    """Of the logs that know a session, the fullest stands for it and the rest complete it."""
    every = [
        Found(Session(*json.loads(values)), logs[log_id], (log_id, name))
        for log_id, name, values in connection.execute("SELECT * FROM sessions")
    ]
    every.sort(key=lambda found: _fullness(found.session), reverse=True)
    merged: dict[tuple[str, str], Found] = {}
    for found in every:
        if (best := merged.setdefault(found.session.key, found)) is not found:
            best.session.complete_from(found.session)
    own = (found for found in merged.values() if not found.session.is_subagent)
    return sorted(own, key=lambda f: (f.session.ended_at or 0, f.session.key), reverse=True)


def _fullness(session: Session) -> tuple[bool, int, float]:
    return (
        session.has_transcript and session.schema != EMPTY,
        session.prompts,
        session.ended_at or 0,
    )
