"""Every session of every agent, in tables that follow the logs by reading what was appended.

A *part* is what one log holds of one session. A session may have several: its transcript or kept
copy, its subagents' transcripts, and its lines in a prompt history.

The tables lie in the database of whoever uses them, so that a listener's rows and the bookmarks
that go with them change in one transaction.
"""

import itertools
import math
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .. import config
from ..claude import fields, prompt_history
from ..claude.files import ABSENT
from ..claude.resuming import Bookmark
from ..errors import explain
from ..index.read import Reader
from ..index.read.roots import remembered_roots
from ..locations import default_root
from ..projects.exclusion import Exclusion
from ..refresh import daemon_state, forgotten, recall_backlog
from ..search.derived import SESSIONS, in_memory, open_derived
from ..secrets.conversations import redact
from ..text.display import count, short_path
from ..text.progress import Report, progress
from . import catalog_queries
from .catalog_tables import SCHEMA as SCHEMA
from .catalog_tables import CatalogTables, LogRow
from .model import Log, Turn
from .reading import LogReading, ReadingMark, read_log
from .session import EMPTY, HISTORY, UNKNOWN, UNREADABLE, Session
from .sources import every_source
from .work import REDACTED_ROLES

if TYPE_CHECKING:
    from .keeping import Keeper

_COMMIT_EVERY = 2.0  # seconds


class TurnListener:
    """Is given each session's standing turns, redacted, and none of an excluded session."""

    def add(self, part: int, session: Session, turns: Iterable[Turn]) -> None:
        """These turns follow those that the part had."""

    def remove(self, part: int) -> None:
        """None of the part's turns holds any longer."""


class CatchUp(NamedTuple):
    problems: list[str]
    unread_logs: int  # those that the deadline left
    unread_bytes: int
    damage: dict[str, str]  # by a log's path, the sentence on its records that were skipped


class LoggedSession(NamedTuple):
    session: Session
    log: Log  # its fullest
    subagents: tuple[Log, ...] = ()


class Catalog(NamedTuple):
    found: list[LoggedSession]  # newest first, each session once
    problems: list[str]
    damage: dict[str, str]  # those of the problems that are skipped records, by the log's path


class _ListedLog(NamedTuple):
    id: int
    agent: str
    log: Log
    info: os.stat_result


def roots_to_read(reader: Reader | None) -> list[str]:
    remembered = reader.roots() if reader else remembered_roots()
    local = [root.path for root in remembered if not root.remote]
    distinct: dict[str, str] = {}
    for root in config.load().roots or [*local, default_root()]:
        distinct.setdefault(os.path.realpath(root), root)
    return list(distinct.values())


def load(reader: Reader | None, *, keep: bool = True) -> Catalog:
    """List the sessions. Without `keep`, everything is read afresh and nothing is written."""
    opened = open_derived(SESSIONS, SCHEMA) if keep else in_memory(SCHEMA)
    with opened as connection, progress("Reading sessions") as report:
        refresh = _Refresh(connection, Exclusion(reader), listener=None, keeper=None)
        outcome = refresh.run(roots_to_read(reader), report, math.inf)
        logs = {part.id: refresh.logs[part.log_id].log for part in refresh.tables.parts()}
        found = [
            LoggedSession(session, logs[parts[0]], tuple(logs[part] for part in parts[1:]))
            for session, parts in catalog_queries.sessions(connection)
        ]
        return Catalog(found, [*outcome.problems, *outcome.damage.values()], outcome.damage)


def catch_up(
    connection: sqlite3.Connection,
    reader: Reader,
    listener: TurnListener,
    report: Report,
    deadline: float = math.inf,
) -> CatchUp:
    """Tell the listener what has changed, newest first, and keep conversations on the way.

    No further log is begun once `time.monotonic()` has passed the deadline.
    """
    roots = roots_to_read(reader)
    exclusion = Exclusion(reader)
    keeper = _keeper_if_wanted(roots, exclusion)
    refresh = _Refresh(connection, exclusion, listener, keeper)
    if not keeper:
        return refresh.run(roots, report, deadline)
    # A purge of conversations that have expired touches no transcript.
    may_be_purged = any(_was_rewritten(refresh.tables, prompt_history.file_of(r)) for r in roots)
    keeper.catch_up(is_quick=daemon_state.read() is not None and not may_be_purged, defer=True)
    outcome = refresh.run(roots, report, deadline)
    keeper.copy_deferred(deadline, except_for=refresh.tables.excluded_sessions())
    return outcome._replace(problems=keeper.problems + outcome.problems)


def settle_copies(reader: Reader | None, *, is_quick: bool = False) -> None:
    """Have the kept copies follow transcripts that went or came back, but make no first copy."""
    keeper = _keeper_if_wanted(roots_to_read(reader), Exclusion(reader))
    if keeper:
        keeper.catch_up(is_quick=is_quick, defer=True)


def redacted(turn: Turn) -> Turn:
    return turn if turn.role in REDACTED_ROLES else turn._replace(text=redact(turn.text).text)


def _keeper_if_wanted(roots: list[str], exclusion: Exclusion) -> "Keeper | None":
    if not recall_backlog.may_keep(config.load()):
        return None  # most people keep nothing, and are spared the imports
    from .keeping import Keeper

    return Keeper.if_wanted(roots, exclusion)


def _was_rewritten(tables: CatalogTables, path: str) -> bool:
    mark = tables.mark_of_file(path)
    try:
        now = Bookmark.of(os.stat(path))
    except OSError:
        return mark is not None
    return bool(mark and (now.inode != mark.bookmark.inode or now.size < mark.bookmark.size))


class _Refresh:
    """One pass that brings the tables, and so the listener, up to date."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        exclusion: Exclusion,
        listener: TurnListener | None,
        keeper: "Keeper | None",
    ) -> None:
        self.tables = CatalogTables(connection)
        self.logs: dict[int, _ListedLog] = {}
        self._connection = connection
        self._exclusion = exclusion
        self._is_brief = listener is None
        self._listener = listener or TurnListener()
        self._keeper = keeper
        self._errors: list[OSError] = []
        self._forgotten = forgotten.sessions()
        self._excluded: set[str] = set()
        self._transcripts: set[str] = set()  # the sessions that have one, or a kept copy

    def run(self, roots: Sequence[str], report: Report, deadline: float) -> CatchUp:
        if self.tables.switch_exclusions(self._exclusion.configured):
            self._drop(self.tables.logs().values())
        rows = self.tables.logs()
        stale = self._list(roots, rows)
        self._drop(rows.values())
        # A move on the disk can exclude a session, so no earlier answer is relied on.
        may_exclude = self._exclusion or self.tables.excluded_sessions()
        is_judged_anew = may_exclude and self.tables.judge_again(self._is_excluded)
        unread = []
        if stale or rows or is_judged_anew:
            stale |= self._withhold()
            unread = self._read_all(
                _newest_first(map(self.logs.__getitem__, stale)), report, deadline
            )
            self._withhold()
        self._connection.commit()
        problems = list(map(explain, self._errors))
        damage = {
            path: f"{short_path(path)}: skipped {count(records, 'record')} (damaged or too large)"
            for path, records in self.tables.damaged_logs()
        }
        return CatchUp(problems, len(unread), sum(listed.info.st_size for listed in unread), damage)

    def _list(self, roots: Sequence[str], rows: dict[tuple[str, str], LogRow]) -> set[int]:
        """Returns the logs that have changed. The rows of all that exist are taken out."""
        stale = set()
        for agent, log, info in _existing_logs(roots, self._errors):
            if log.session in self._forgotten:
                continue
            row = rows.pop((agent, log.path), None) or self.tables.add_log(agent, log.path)
            self.logs[row.id] = _ListedLog(row.id, agent, log, info)
            if log.session and not log.is_subagents:
                self._transcripts.add(log.session)
            if row.stamp != _stamp(log, info):
                stale.add(row.id)
        return stale

    def _withhold(self) -> set[int]:
        """Take back the parts that must be withheld now. Returns the logs to read for the others.

        A session is excluded as a whole, by any of its parts.
        """
        self._excluded = self.tables.excluded_sessions()
        released = set()
        for part in self.tables.parts():
            must_withhold = self._must_withhold(part.session, part.is_subagent)
            if must_withhold and not part.is_withheld:
                self._listener.remove(part.id)
                self.tables.withhold(part.id)
            elif part.is_withheld and not must_withhold:
                self.tables.save_log(part.log_id, stamp="", mark=None)
                released.add(part.log_id)
        return released

    def _must_withhold(self, session: str, is_subagent: bool) -> bool:
        """A subagent's words go when its session's transcript does, though their file may stay."""
        is_left_behind = is_subagent and session not in self._transcripts
        return is_left_behind or session in self._excluded or session in self._forgotten

    def _is_excluded(self, session: Session) -> bool:
        return session.is_excluded_by(self._exclusion)

    def _read_all(
        self, logs: list[_ListedLog], report: Report, deadline: float
    ) -> list[_ListedLog]:
        """Returns those that the deadline left unread."""
        total = sum(listed.info.st_size for listed in logs)
        done = 0
        committed_at = time.monotonic()
        for number, listed in enumerate(logs):
            if number and time.monotonic() > deadline:
                return logs[number:]
            try:
                self._read(listed, report, done, total)
            except OSError as error:
                cause = error.strerror or str(error)
                self._errors.append(OSError(error.errno, cause, listed.log.path))
                self._give_up(listed)
            done += listed.info.st_size
            report(done, total)
            if time.monotonic() - committed_at > _COMMIT_EVERY:
                self._connection.commit()
                committed_at = time.monotonic()
        return []

    def _read(self, listed: _ListedLog, report: Report, done: int, total: int) -> None:
        log_id, _, log, info = listed
        stamp, before = self.tables.place_in(log_id)
        if stamp.partition("+")[2] != _earlier_lengths(log):
            before = None
        now = Bookmark.of(info)
        if before and before.bookmark.is_unchanged(now):
            before = None  # only its ctime shows the change, so it was rewritten in place

        def report_offset(offset: int) -> None:
            report(done + min(offset, info.st_size), total)

        with read_log(
            log,
            now,
            before,
            is_brief=self._is_brief,
            exclusion=self._exclusion,
            report=report_offset,
        ) as reading:
            if not reading.is_resumed:
                self._remove_parts(log_id)
            mark: ReadingMark | None = reading.mark
            if not log.session:
                self._take_history(listed, reading)
            elif not self._take_transcript(listed, reading):
                mark = None  # read from the top next time, since its first line may be torn
        self.tables.save_log(log_id, _stamp(log, info), mark)

    def _take_transcript(self, listed: _ListedLog, reading: LogReading) -> bool:
        """Returns whether its schema is known."""
        session = self.tables.session_in(listed.id, "") or _new_session(listed)
        session.add_all(reading.facts())
        is_known = bool(session.schema)
        if not is_known:
            session.schema = UNKNOWN if listed.info.st_size else EMPTY
        part = self._save(listed, "", session)
        if part and is_known:
            turns = filter(None, map(session.turn_in, reading.facts()))
            self._listener.add(part, session, map(redacted, turns))
        if part and self._keeper:
            self._keeper.offer(reading)
        return is_known

    def _take_history(self, listed: _ListedLog, reading: LogReading) -> None:
        sessions: dict[str, Session] = {}
        for fact in reading.facts():
            name = fact.session
            if not name or name in self._forgotten:
                continue
            if name not in sessions:
                known = self.tables.session_in(listed.id, name)
                sessions[name] = known or Session(listed.agent, name, listed.log.path, HISTORY)
            sessions[name].add(fact)
        parts = {name: self._save(listed, name, session) for name, session in sessions.items()}
        for name, facts in itertools.groupby(reading.facts(), lambda fact: fact.session):
            part = parts.get(name)
            if part:
                turns = filter(None, map(sessions[name].turn_in, facts))
                self._listener.add(part, sessions[name], map(redacted, turns))

    def _save(self, listed: _ListedLog, name: str, session: Session) -> int | None:
        """Returns the part's id, or None if it is withheld."""
        session.ended_at = session.ended_at or fields.moment(listed.info.st_mtime)
        is_excluded = self._is_excluded(session)
        if is_excluded:
            self._excluded.add(session.counts_to)
        part = self.tables.save_part(listed.id, name, session, is_excluded=is_excluded)
        if not self._must_withhold(session.counts_to, session.is_subagent):
            return part
        self._listener.remove(part)
        self.tables.withhold(part)
        return None

    def _give_up(self, listed: _ListedLog) -> None:
        """Keep nothing of a log that cannot be read, and try it again next time."""
        self._remove_parts(listed.id)
        if listed.log.session:
            session = _new_session(listed)
            session.schema = UNREADABLE
            self._save(listed, "", session)
        self.tables.save_log(listed.id, stamp="", mark=None)

    def _drop(self, logs: Iterable[LogRow]) -> None:
        for log in logs:
            self._remove_parts(log.id)
            self.tables.delete_log(log.id)

    def _remove_parts(self, log_id: int) -> None:
        for part in self.tables.delete_parts(log_id):
            self._listener.remove(part)


def _existing_logs(
    roots: Sequence[str], errors: list[OSError]
) -> Iterator[tuple[str, Log, os.stat_result]]:
    seen = set()
    for agent, source in every_source().items():
        for log in source.logs(roots, errors):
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


def _newest_first(logs: Iterable[_ListedLog]) -> list[_ListedLog]:
    """What may exclude a part is read before it: subagents first, and prompt histories last."""
    ordered = sorted(logs, key=lambda listed: listed.info.st_mtime_ns)
    changed_at = {listed.log.session: listed.info.st_mtime_ns for listed in ordered}

    def urgency(listed: _ListedLog) -> tuple[bool, int, str, bool]:
        log = listed.log
        return bool(log.session), changed_at[log.session], log.session, log.is_subagents

    return sorted(ordered, key=urgency, reverse=True)


def _new_session(listed: _ListedLog) -> Session:
    log = listed.log
    name = os.path.basename(log.path) if log.is_subagents else log.session
    return Session(listed.agent, fields.identifier(name), log.path, is_subagent=log.is_subagents)


def _stamp(log: Log, info: os.stat_result) -> str:
    """A text that changes with the file, and with how much of other files is read before it."""
    own = f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino}"
    return f"{own}+{_earlier_lengths(log)}" if log.earlier else own


def _earlier_lengths(log: Log) -> str:
    return " ".join(str(file.length) for file in log.earlier)
