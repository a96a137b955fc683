"""Keeping conversations past their transcripts' expiry, for as long as `sessions.keep` says.

Claude Code deletes a transcript without warning, so each has a redacted copy waiting beforehand.
The lock is held for one copy at a time, so that a long pass keeps no command waiting.
"""

import contextlib
import functools
import math
import os
import time
from collections.abc import Collection, Iterator
from typing import NamedTuple, Self

from .. import config as configuration
from .. import locations
from ..claude import transcript_files
from ..claude.names import encode
from ..claude.resuming import Bookmark
from ..config import Config
from ..errors import Failure, explain
from ..index.read import Reader
from ..index.read.reader import NotReady
from ..projects.departures import Departures
from ..projects.exclusion import Exclusion
from ..refresh import forgotten, recall_backlog, set_aside
from ..refresh.set_aside import kept_folder, session_of
from ..search import derived
from ..text.progress import progress
from ..text.times import DAY
from . import copying, kept_files
from .expiry import Fate, RootFacts, fate_of
from .keep_limit import KeepLimit
from .kept_files import CopyHeader, copies_in, waiting_copy, waiting_folder
from .logs import first_directory
from .model import Log
from .reading import LogReading, read_log
from .session import Session
from .sources.claude_code import log_of, log_of_copy

_AT_ONCE = -math.inf


class KeepingOutcome(NamedTuple):
    problems: list[str]
    due_at: float = math.inf  # when the mere passing of time next makes work


class _Transcript(NamedTuple):
    root: str
    log: Log
    info: os.stat_result


def catch_up(roots: list[str], exclusion: Exclusion) -> KeepingOutcome:
    """Make, settle and delete all the copies that are due."""
    keeper = Keeper.if_wanted(roots, exclusion)
    if not keeper:
        return KeepingOutcome([])
    keeper.catch_up()
    return KeepingOutcome(keeper.problems, keeper.due_at)


class Keeper:
    def __init__(self, config: Config, roots: list[str], exclusion: Exclusion) -> None:
        self.problems: list[str] = []
        self.due_at = math.inf
        self._config = config
        self._roots = roots
        self._exclusion = exclusion
        self._now = time.time()
        self._facts = functools.cache(RootFacts)
        self._has_seen_purge = False
        self._purged_folders: set[str] = set()
        self._deferred: dict[str, _Transcript] = {}  # by path

    @classmethod
    def if_wanted(cls, roots: list[str], exclusion: Exclusion) -> Self | None:
        config = configuration.load()
        return cls(config, roots, exclusion) if recall_backlog.may_keep(config) else None

    def catch_up(self, *, is_quick: bool = False, defer: bool = False) -> None:
        """A quick pass follows only the transcripts that changed or went. A daemon does the rest.

        With `defer`, a transcript that must be read whole waits for `offer` or `copy_deferred`.
        """
        with kept_files.locked():
            limit = KeepLimit.load(self._config)
            is_clock_right = limit.believes(self._now)
            with self._noting_problems():
                limit.save()
            if not limit.seconds:
                self._delete_all()
                return
        present = self._present()
        with progress("Keeping conversations") as report:
            for done, transcript in enumerate(present.values(), 1):
                if not (is_quick and _is_older_than_its_copy(transcript)):
                    with self._noting_problems():
                        self._follow(transcript, defer=defer)
                    report(done, len(present))
        self._settle_missing(present)
        if not is_quick:
            with kept_files.locked():
                self._delete_unwanted(limit.seconds, is_clock_right=is_clock_right)
        if self._has_seen_purge:
            # Nothing else would take the titles out of that list before it is next asked for.
            derived.discard_when_unused(derived.SESSIONS)

    def offer(self, reading: LogReading) -> None:
        """Make a deferred copy from a reading that the caller has made anyway."""
        transcript = None if reading.is_resumed else self._deferred.pop(reading.log.path, None)
        if transcript:
            with self._noting_problems():
                self._copy(transcript, reading)

    def copy_deferred(self, deadline: float, except_for: Collection[str]) -> None:
        for transcript in self._deferred.values():
            if time.monotonic() < deadline and transcript.log.session not in except_for:
                with self._noting_problems():
                    self._copy(transcript)

    @contextlib.contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except (OSError, Failure) as error:
            self.problems.append(f"cannot keep a conversation: {explain(error)}")

    def _present(self) -> dict[str, _Transcript]:
        """The transcripts by session, oldest first. Of two with one name, the larger counts."""
        never_read = forgotten.sessions()
        found: dict[str, _Transcript] = {}
        for root in self._roots:
            for file in transcript_files.in_root(root, with_subagents=False):
                with contextlib.suppress(OSError):
                    info = os.stat(file.path)
                    twin = found.get(file.session)
                    is_larger = not twin or info.st_size >= twin.info.st_size
                    if is_larger and file.session not in never_read:
                        found[file.session] = _Transcript(root, log_of(file), info)
        return dict(sorted(found.items(), key=lambda item: item[1].info.st_mtime))

    def _follow(self, transcript: _Transcript, *, defer: bool = False) -> None:
        session = transcript.log.session
        old = kept_files.read_header(waiting_copy(session))
        is_new = not old and not kept_files.copies_of(session)
        if is_new and not self._config.sessions_keep:
            return
        is_read = old and old.mark and old.mark.bookmark.is_unchanged(Bookmark.of(transcript.info))
        if old and is_read and old.format == kept_files.FORMAT:
            stated = old._replace(mark=None, has_more=None, expired_at=None)
            if stated != self._header(transcript, old):
                self._copy(transcript)
        elif defer and (is_new or is_read):
            self._deferred[transcript.log.path] = transcript
        else:
            self._copy(transcript)

    def _copy(self, transcript: _Transcript, reading: LogReading | None = None) -> None:
        """Bring a copy up to date. `reading` is one from the top of which nothing is excluded."""
        log = transcript.log
        with kept_files.locked(), contextlib.ExitStack() as stack:
            if log.session in forgotten.sessions():
                return
            old = kept_files.read_header(waiting_copy(log.session))
            if not reading:
                if self._began_in_excluded_folder(log):
                    return
                # What a transcript has lost may come back, and must not be appended again then.
                can_resume = old and old.format == kept_files.FORMAT and not old.has_more
                before = old.mark if old and can_resume else None
                now = Bookmark.of(transcript.info)
                reading = stack.enter_context(read_log(log, now, before, exclusion=self._exclusion))
                if self._is_excluded(reading):
                    return
            copying.write_copy(reading, self._header(transcript, old), old)

    def _header(self, transcript: _Transcript, old: CopyHeader | None) -> CopyHeader:
        root, log, info = transcript
        facts = self._facts(root)
        witness = facts.witness_in_history(log.path, old)
        return CopyHeader(root, log.path, info.st_mtime, facts.period, facts.inodes, witness)

    def _began_in_excluded_folder(self, log: Log) -> bool:
        """Nothing records how far an excluded transcript was read, so this spares reading it."""
        directory = first_directory(log) if self._exclusion else None
        return bool(directory and self._exclusion.has_session([directory], log.path))

    def _is_excluded(self, reading: LogReading) -> bool:
        """Whether the session is, by its copy so far, by the reading, or by a subagent's work."""
        if not self._exclusion:
            return False
        log = reading.log
        session = Session("", log.session, log.path, kept_files.SCHEMA)
        session.add_all(reading.facts())
        others = [log_of(file) for file in transcript_files.of_subagents(log.path)]
        if reading.is_resumed:
            others.append(log_of_copy(waiting_copy(log.session)))
        for other in others:
            now = Bookmark.of(os.stat(other.path))
            with read_log(other, now, is_brief=True, exclusion=self._exclusion) as inner:
                session.add_all(inner.facts())
        return session.is_excluded_by(self._exclusion)

    def _settle_missing(self, present: dict[str, _Transcript]) -> None:
        missing = [file for file in copies_in(waiting_folder()) if session_of(file) not in present]
        # Listed again, since one that was being moved can be missed in both folders.
        present = self._present() if missing else {}
        for file in missing:
            moved = present.get(session_of(file))
            with self._noting_problems():
                if moved:
                    self._follow(moved)
                else:
                    with kept_files.locked():
                        self._settle(file)

    def _settle(self, file: str) -> None:
        """Keep, set aside or erase the copy of a transcript that has gone."""
        header = kept_files.read_header(file)
        if not header or os.path.exists(header.transcript):  # in a root that is no longer read
            return
        directory = next((fact.cwd for fact in kept_files.facts_in(file) if fact.cwd), None)
        # The folder's time stands in for a clock that has been set back since the deletion.
        deleted_by = _deleted_by(header)
        now = max(self._now, deleted_by)
        absence = self._facts(header.root).absence(header, directory, now)
        due_at = header.modified_at + absence.period
        fate = fate_of(absence)
        # Claude Code sweeps only when it starts, which may be long after a transcript is due.
        expired_at = max(due_at, deleted_by)
        if header.expired_at and fate in (Fate.WENT_EARLY, Fate.OUT_OF_SIGHT):
            # It was restored and nothing was said since, so an undo leaves it as it was.
            fate = Fate.EXPIRED
            expired_at = header.expired_at
        if fate is Fate.OUT_OF_SIGHT:
            self.due_at = min(self.due_at, due_at)
            return
        copies = kept_files.copies_of(session_of(file))
        destination = None
        if fate is Fate.PURGED:
            self._has_seen_purge = True
            self._delete_those_from(self._facts(header.root).purged_folder(header))
        else:
            folder = kept_folder() if fate is Fate.EXPIRED else set_aside.folder()
            destination = f"{folder}/{os.path.basename(file)}"
            header = header._replace(expired_at=expired_at)
            lines = map(kept_files.as_line, copying.joined(copies))
            kept_files.write(destination, header, lines, at=now)
            locations.make_private(kept_folder())  # the user may move a copy there
        for copy in copies:
            if copy != destination:
                kept_files.delete(copy)

    def _delete_those_from(self, folder: str | None) -> None:
        """Delete the copies whose transcripts had left a folder before it was purged."""
        if not folder or folder in self._purged_folders:
            return
        for file in (*copies_in(kept_folder()), *copies_in(set_aside.folder())):
            with self._noting_problems():
                header = kept_files.read_header(file)
                if not header:
                    continue
                moved_to = self._moved_to(file)
                place = header.transcript
                if moved_to:
                    place = f"{header.root}/projects/{encode(moved_to)}"
                if locations.is_within(place, folder):
                    kept_files.delete(file)
        self._purged_folders.add(folder)

    def _moved_to(self, copy: str) -> str | None:
        """Where a conversation's folder has gone. A purge of its old path is not meant for it."""
        first = next((fact for fact in kept_files.facts_in(copy) if fact.cwd and fact.at), None)
        if not first or not first.cwd:
            return None
        place = self._departures.place_now(first.cwd, first.at)
        return None if place == first.cwd else place

    @functools.cached_property
    def _departures(self) -> Departures:
        try:
            with Reader() as reader:
                return Departures(reader)
        except NotReady:
            return Departures(None)

    def _delete_all(self) -> None:
        kept_files.delete_leftovers()
        for file in kept_files.every_copy():
            with self._noting_problems():
                kept_files.read_header(file)  # refuses a file of another format
                kept_files.delete(file)

    def _delete_unwanted(self, kept_for: float, *, is_clock_right: bool) -> None:
        kept_files.delete_leftovers()
        for file, due_at in (self._kept_until(kept_for) | self._set_aside_until()).items():
            self._has_seen_purge |= due_at == _AT_ONCE
            if due_at == _AT_ONCE or (is_clock_right and self._now >= due_at):
                with self._noting_problems():
                    kept_files.delete(file)
            else:
                self.due_at = min(self.due_at, due_at if is_clock_right else self._now + DAY)

    def _kept_until(self, kept_for: float) -> dict[str, float]:
        """When each expired conversation is deleted.

        A session without prompts in the history is purged with the one that it names there.
        """
        expired = []
        purged = set()
        for file in copies_in(kept_folder()):
            with self._noting_problems():
                header = kept_files.read_header(file)
                if not header or not header.expired_at:
                    continue
                expired.append((file, header.in_history, header.expired_at))
                facts = self._facts(header.root)
                has_prompts = header.in_history == session_of(file)
                is_purged = has_prompts and facts.shows_late_purge(
                    header, kept_files.facts_in(file)
                )
                if is_purged and not self._moved_to(file):
                    purged.add(header.in_history)
        return {
            file: _AT_ONCE if in_history in purged else expired_at + kept_for
            for file, in_history, expired_at in expired
        }

    def _set_aside_until(self) -> dict[str, float]:
        until = {}
        for copy in set_aside.set_aside_conversations():
            with self._noting_problems():
                header = kept_files.read_header(copy.file)
                if header:
                    is_purged = self._facts(header.root).shows_purge(header)
                    until[copy.file] = _AT_ONCE if is_purged else copy.erased_at
        return until


def _is_older_than_its_copy(transcript: _Transcript) -> bool:
    try:
        copied_at = os.stat(waiting_copy(transcript.log.session)).st_mtime_ns
    except OSError:
        return False
    return transcript.info.st_ctime_ns < copied_at


def _deleted_by(header: CopyHeader) -> float:
    """The last change to the nearest folder that is left, which the deletion was or preceded."""
    for folder in locations.path_and_parents(header.transcript):
        with contextlib.suppress(OSError):
            return os.stat(folder).st_mtime
    return 0
