"""Every session, from a table that follows the logs by reading only what was appended."""

import dataclasses
import json
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .. import config
from ..claude import fields
from ..claude.files import ABSENT
from ..claude.resuming import Bookmark
from ..errors import explain
from ..index.read import StoredRoot
from ..locations import default_root
from ..search.derived import in_memory, open_derived
from ..text.display import count, short_path
from ..text.progress import Report, progress
from . import kept_files
from .catalog_queries import SessionInLog, merged
from .logs import noting_unreadable_folders, open_log
from .model import Fact, Log
from .rewinds import RewindMark, TranscriptReader
from .session import EMPTY, HISTORY, UNKNOWN, UNREADABLE, Session
from .sources import every_source

# A change to this text starts the tables afresh, so raise the number when a reader changes.
SCHEMA = """
-- readers: 5
CREATE TABLE logs (
    id INTEGER PRIMARY KEY, agent TEXT, path BLOB, ctime_ns TEXT, damaged INTEGER,
    tip TEXT, rewound TEXT,
    size INTEGER, mtime_ns INTEGER, inode TEXT, offset INTEGER, mark BLOB
);
CREATE INDEX damaged_logs ON logs (path) WHERE damaged;
CREATE TABLE sessions (
    log_id INTEGER, name TEXT, id TEXT, directories TEXT, fields TEXT, PRIMARY KEY (log_id, name)
);
CREATE INDEX sessions_by_id ON sessions (id);
CREATE INDEX sessions_by_directories ON sessions (directories, id)
"""
_COMMIT_EVERY = 2.0


class MessageListener:
    """Told of the conversation as it is read, in the same transaction."""

    def heard(self, place: SessionInLog, session_id: str, fact: Fact) -> None:
        """A message was read."""

    def forget(self, log_id: int) -> None:
        """What was read of this log no longer holds."""


class LoggedSession(NamedTuple):
    session: Session
    log: Log


class Catalog(NamedTuple):
    found: list[LoggedSession]  # newest first, each session once
    problems: list[str]


class _LogRow(NamedTuple):
    id: int
    ctime_ns: str = ""  # shows a rewrite that kept the size and the mtime
    damaged: int = 0  # how many records before the bookmark could not be read
    rewinds: RewindMark = RewindMark()
    bookmark: Bookmark = Bookmark(0, 0, "")


def roots_to_read(remembered: list[StoredRoot]) -> list[str]:
    local = [root.path for root in remembered if not root.remote]
    distinct: dict[str, str] = {}
    for root in config.load().roots or [*local, default_root()]:
        distinct.setdefault(os.path.realpath(root), root)
    return list(distinct.values())


def load(roots: Sequence[str], *, keep: bool = True) -> Catalog:
    """Without `keep`, everything is read afresh and nothing is written."""
    opened = open_derived("sessions", SCHEMA) if keep else in_memory(SCHEMA)
    with opened as connection, progress("Reading sessions") as report:
        logs, problems = refresh(connection, roots, report, MessageListener())
        found = [LoggedSession(one, logs[log_id]) for one, (log_id, _) in merged(connection)]
        return Catalog(found, problems)


def refresh(
    connection: sqlite3.Connection,
    roots: Sequence[str],
    report: Report,
    listener: MessageListener,
) -> tuple[dict[int, Log], list[str]]:
    """Returns the logs by id, and the problems with any."""
    connection.execute("PRAGMA secure_delete = ON")
    rows = {
        (agent, os.fsdecode(path)): _LogRow(
            log_id, ctime_ns, damaged, RewindMark(*rest[:2]), Bookmark(*rest[2:])
        )
        for log_id, agent, path, ctime_ns, damaged, *rest in connection.execute(
            "SELECT * FROM logs"
        )
    }
    forgotten = kept_files.forgotten()
    unwanted = forgotten | {""}
    logs: dict[int, Log] = {}
    stale = []
    with noting_unreadable_folders() as errors:
        for agent, log, info in _existing_logs(roots, errors):
            if log.session in forgotten:
                continue
            row = rows.pop((agent, log.path), None) or _LogRow(_new_id(connection, agent, log))
            logs[row.id] = log
            now = Bookmark.of(info)
            if row.ctime_ns != _change_stamp(log, info) or not row.bookmark.is_unchanged(now):
                stale.append(
                    (_LogUpdate(connection, listener, agent, log, row, info, unwanted), now)
                )
    for row in rows.values():
        _forget(connection, row.id, listener)
        connection.execute("DELETE FROM logs WHERE id = ?", [row.id])
    done, total, committed = 0, sum(now.size for _, now in stale), time.monotonic()
    for update, now in sorted(stale, key=lambda pair: pair[1].mtime_ns):
        try:
            for offset in update.run(now):
                report(done + min(offset, now.size), total)
        except OSError as error:
            errors.append(OSError(error.errno, error.strerror or str(error), update.log.path))
            update.give_up()
        done += now.size
        if time.monotonic() - committed > _COMMIT_EVERY:
            connection.commit()
            committed = time.monotonic()
    connection.commit()
    return logs, [*map(explain, errors), *_damage(connection)]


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


def _new_id(connection: sqlite3.Connection, agent: str, log: Log) -> int:
    insert = "INSERT INTO logs VALUES (NULL, ?, ?, '', 0, '', '', 0, 0, '', 0, x'')"
    values = [agent, os.fsencode(log.path)]
    return connection.execute(insert, values).lastrowid or 0


def _change_stamp(log: Log, info: os.stat_result) -> str:
    """The file's ctime, followed by how much of other files is read before it."""
    if not log.earlier:
        return str(info.st_ctime_ns)
    return " ".join([str(info.st_ctime_ns), *_earlier_lengths(log)])


def _earlier_lengths(log: Log) -> list[str]:
    return [str(part.length) for part in log.earlier]


def _forget(connection: sqlite3.Connection, log_id: int, listener: MessageListener) -> None:
    connection.execute("DELETE FROM sessions WHERE log_id = ?", [log_id])
    listener.forget(log_id)


@dataclasses.dataclass
class _LogUpdate:
    """Bringing one log's rows up to date."""

    connection: sqlite3.Connection
    listener: MessageListener
    agent: str
    log: Log
    row: _LogRow
    info: os.stat_result
    unwanted: set[str]  # sessions that were forgotten, and "" for a record that names none

    def run(self, now: Bookmark) -> Iterator[int]:
        """Yields the offset as it goes."""
        can_resume = self.log.path.endswith(".jsonl") and self.row.bookmark.has_grown(now)
        can_resume &= self.row.ctime_ns.split()[1:] == _earlier_lengths(self.log)
        with open_log(self.log.path) as stream:
            before = self.row.bookmark if can_resume else None
            reader = TranscriptReader(self.log, stream, now, before, self.row.rewinds)
            damaged = self.row.damaged if reader.is_resumed else 0
            sessions = self._begin(is_resumed=reader.is_resumed)
            for fact, end in reader.read():
                if fact and fact.starts_over:
                    sessions = self._begin(is_resumed=False)
                    damaged = 0
                elif fact and fact.is_damaged:
                    damaged += 1
                elif fact and (self.log.session or fact.session) not in self.unwanted:
                    name = "" if self.log.session else fact.session
                    if name not in sessions:
                        sessions[name] = self._session(name)
                    if sessions[name].add(fact):
                        self.listener.heard((self.row.id, name), sessions[name].id, fact)
                yield end
            bookmark = reader.bookmark()
        if self.log.session and not sessions[""].schema:
            # Read from the top next time, since its first line may only have been torn.
            sessions[""].schema = UNKNOWN if self.info.st_size else EMPTY
            bookmark, damaged = now, 0
        stamp = _change_stamp(self.log, self.info)
        self._save(sessions, _LogRow(self.row.id, stamp, damaged, reader.mark, bookmark))

    def give_up(self) -> None:
        """Keep nothing of a log that cannot be read, and try it again next time."""
        _forget(self.connection, self.row.id, self.listener)
        listed = {"": dataclasses.replace(self._session(""), schema=UNREADABLE)}
        self._save(listed if self.log.session else {}, _LogRow(self.row.id))

    def _begin(self, *, is_resumed: bool) -> dict[str, Session]:
        """Returns the sessions to read into: a transcript's own, and none yet for other logs."""
        if not is_resumed:
            _forget(self.connection, self.row.id, self.listener)
        return {"": self._session("")} if self.log.session else {}

    def _session(self, name: str) -> Session:
        query = "SELECT fields FROM sessions WHERE log_id = ? AND name = ?"
        if row := self.connection.execute(query, [self.row.id, name]).fetchone():
            return Session(*json.loads(row[0]))
        session_id = name or fields.identifier(self.log.session)
        return Session(self.agent, session_id, self.log.path, HISTORY if name else "")

    def _save(self, sessions: dict[str, Session], row: _LogRow) -> None:
        for name, session in sessions.items():
            session.ended_at = session.ended_at or fields.moment(self.info.st_mtime)
            values = [getattr(session, field.name) for field in dataclasses.fields(session)]
            saved = [row.id, name, session.id, json.dumps(session.directories), json.dumps(values)]
            self.connection.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", saved)
        whole = [row.id, self.agent, os.fsencode(self.log.path), row.ctime_ns, row.damaged]
        whole += [*row.rewinds, *row.bookmark]
        self.connection.execute(f"REPLACE INTO logs VALUES ({', '.join('?' * len(whole))})", whole)
