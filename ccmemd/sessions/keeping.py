"""Keeping conversations past their transcripts' expiry, for as long as `sessions.keep` says.

Claude Code deletes a transcript without warning, so each has a redacted copy waiting beforehand.
"""

import contextlib
import functools
import itertools
import math
import os
import tempfile
import time
from collections.abc import Iterator
from typing import IO, NamedTuple

from .. import config as configuration
from .. import locations
from ..claude.resuming import Bookmark
from ..config import Config
from ..errors import Failure, explain
from ..refresh import recall_backlog, set_aside
from ..refresh.set_aside import kept_folder
from ..text.progress import progress
from ..text.times import DAY
from . import kept_files
from .expiry import Fate, RootFacts, fate_of
from .keep_limit import KeepLimit
from .kept_files import CopyHeader, copies_in, session_of, waiting_folder
from .logs import open_log
from .merging_copies import MergedCopy, merged
from .model import Fact, Log
from .rewinds import RewindMark, TranscriptReader
from .sources.claude_code import transcripts

_IN_MEMORY = 8 << 20
_AT_ONCE = -math.inf


class KeepingOutcome(NamedTuple):
    problems: list[str]
    due_at: float = math.inf  # when the mere passing of time next makes work


class _Transcript(NamedTuple):
    root: str
    log: Log
    info: os.stat_result


def catch_up(roots: list[str], *, is_quick: bool = False) -> KeepingOutcome:
    """A quick pass follows only the transcripts that changed or went. A daemon does the rest."""
    if not recall_backlog.may_keep(config := configuration.load()):
        return KeepingOutcome([])
    with kept_files.locked():
        keeper = _Keeper(config, roots, limit := KeepLimit.load(config))
        if limit.seconds:
            keeper.follow(is_quick=is_quick)
        else:
            keeper.delete_all()
        with keeper.noting_problems():
            limit.save()
        return KeepingOutcome(keeper.problems, keeper.due_at)


class _Keeper:
    def __init__(self, config: Config, roots: list[str], limit: KeepLimit) -> None:
        self._roots, self._limit, self._now = roots, limit, time.time()
        self._makes_copies = bool(config.sessions_keep)
        self._facts = functools.cache(RootFacts)
        self.problems: list[str] = []
        self.due_at = math.inf

    def delete_all(self) -> None:
        kept_files.delete_leftovers()
        for file in kept_files.every_copy():
            with self.noting_problems():
                kept_files.read_header(file)
                kept_files.delete(file)

    def follow(self, *, is_quick: bool) -> None:
        present, waiting = self._present(), waiting_folder()
        with progress("Keeping conversations") as report:
            for done, transcript in enumerate(present.values(), 1):
                if not (is_quick and _is_older_than_its_copy(transcript, waiting)):
                    with self.noting_problems():
                        self._copy(transcript)
                    report(done, len(present))
        missing = [file for file in copies_in(waiting) if session_of(file) not in present]
        # Listed again, since one that was being moved can be missed in both folders.
        present = self._present() if missing else {}
        for file in missing:
            with self.noting_problems():
                if moved := present.get(session_of(file)):
                    self._copy(moved)
                else:
                    self._settle(file)
        if not is_quick:
            self._delete_unwanted()

    def _delete_unwanted(self) -> None:
        kept_files.delete_leftovers()
        is_clock_right = self._limit.believes(self._now)
        for file, due_at in (self._kept_until() | self._set_aside_until()).items():
            if due_at == _AT_ONCE or (is_clock_right and self._now >= due_at):
                with self.noting_problems():
                    kept_files.delete(file)
            else:
                self.due_at = min(self.due_at, due_at if is_clock_right else self._now + DAY)

    def _kept_until(self) -> dict[str, float]:
        """A session without prompts in the history is purged with the one that it names there."""
        expired, purged = [], set()
        for file in copies_in(kept_folder()):
            with self.noting_problems():
                if (header := kept_files.read_header(file)) and header.expired_at:
                    expired.append((file, header.in_history, header.expired_at))
                    facts = self._facts(header.root)
                    has_prompts = header.in_history == session_of(file)
                    if has_prompts and facts.shows_late_purge(header, _facts_in(file)):
                        purged.add(header.in_history)
        return {
            file: _AT_ONCE if in_history in purged else expired_at + self._limit.seconds
            for file, in_history, expired_at in expired
        }

    def _set_aside_until(self) -> dict[str, float]:
        until = {}
        for copy in set_aside.set_aside_conversations():
            with self.noting_problems():
                if header := kept_files.read_header(copy.file):
                    is_purged = self._facts(header.root).shows_purge(header)
                    until[copy.file] = _AT_ONCE if is_purged else copy.erased_at
        return until

    @contextlib.contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except (OSError, Failure) as error:
            self.problems.append(f"cannot keep a conversation: {explain(error)}")

    def _present(self) -> dict[str, _Transcript]:
        """By session. Of two files with the same name, the larger counts."""
        found, forgotten = [], kept_files.forgotten()
        for root in self._roots:
            for log in transcripts(root):
                with contextlib.suppress(OSError):
                    found.append(_Transcript(root, log, os.stat(log.path)))
        found.sort(key=lambda one: one.info.st_size)
        return {one.log.session: one for one in found if one.log.session not in forgotten}

    def _copy(self, transcript: _Transcript) -> None:
        (root, log, info), facts = transcript, self._facts(transcript.root)
        old = kept_files.read_header(file := f"{waiting_folder()}/{log.session}.jsonl")
        if not old and not self._makes_copies and not kept_files.copies_of(log.session):
            return
        now, before = Bookmark.of(info), _bookmark(old) if old else None
        mark, witness = _rewind_mark(old), _in_history(facts, log, old)
        header = CopyHeader(root, log.path, info.st_mtime, facts.period, facts.inodes, witness, [])
        is_read = before and mark and before.is_unchanged(now)
        if old and is_read and old._replace(bookmark=[], rewinds=None, has_more=None) == header:
            return
        # What a transcript has lost may come back, and must not be appended a second time then.
        resume_at = before if old and mark and not old.has_more else None
        with open_log(log.path) as stream, tempfile.SpooledTemporaryFile(_IN_MEMORY) as added:
            reader = TranscriptReader(log, stream, now, resume_at, mark or RewindMark())
            read_up_to = before.offset if before and before.size <= now.size else 0
            read_before = _write_lines(reader, added, read_up_to)
            end = reader.bookmark()
            header = header._replace(bookmark=[*end[:4], end.mark.hex()], rewinds=[*reader.mark])
            if reader.is_resumed:
                kept_files.write(file, header, itertools.chain(kept_files.read_body(file), added))
            elif earlier := kept_files.copies_of(log.session):
                copy = merged(_joined(earlier), kept_files.as_facts(added), read_before)
                _replace_copies(earlier, header, copy)
            else:
                kept_files.write(file, header, added)

    def _settle(self, file: str) -> None:
        header = kept_files.read_header(file)
        if not header or os.path.exists(header.transcript):  # in a root that is no longer read
            return
        directory = next((fact.cwd for fact in _facts_in(file) if fact.cwd), None)
        # The folder's time stands in for a clock that has been set back since the deletion.
        deleted_by = _deleted_by(header)
        now = max(self._now, deleted_by)
        absence = self._facts(header.root).absence(header, directory, now)
        due_at = header.modified_at + absence.period
        fate = fate_of(absence)
        if fate is Fate.OUT_OF_SIGHT:
            self.due_at = min(self.due_at, due_at)
            return
        copies, destination = kept_files.copies_of(session_of(file)), None
        if fate is not Fate.PURGED:
            folder = kept_folder() if fate is Fate.EXPIRED else set_aside.folder()
            destination = f"{folder}/{os.path.basename(file)}"
            # Claude Code sweeps only when it starts, which may be long after a transcript is due.
            header = header._replace(expired_at=max(due_at, deleted_by))
            kept_files.write(destination, header, map(kept_files.as_line, _joined(copies)), at=now)
            locations.make_private(kept_folder())  # the user may move a copy there
        for copy in copies:
            if copy != destination:
                kept_files.delete(copy)


def _is_older_than_its_copy(transcript: _Transcript, folder: str) -> bool:
    try:
        copied_at = os.stat(f"{folder}/{transcript.log.session}.jsonl").st_mtime_ns
    except OSError:
        return False
    return transcript.info.st_ctime_ns < copied_at


def _write_lines(reader: TranscriptReader, lines: IO[bytes], read_up_to: int) -> int:
    """Returns how many of the lines come from before that offset."""
    cwd, read_before = None, 0
    for fact, end in reader.read():
        if fact and fact.starts_over:
            lines.seek(0)
            lines.truncate()
            cwd, read_before = None, 0
        elif fact and (fact.text or fact.title or fact.cwd not in (None, cwd)):
            lines.write(kept_files.as_line(fact))
            cwd = fact.cwd or cwd
            read_before += end <= read_up_to
    lines.seek(0)
    return read_before


def _facts_in(file: str) -> Iterator[Fact]:
    yield from kept_files.as_facts(kept_files.read_body(file))


def _joined(copies: list[str]) -> list[Fact]:
    """All that a session's copies hold, redacted again so that it compares with a new reading."""
    facts: list[Fact] = []
    for file in copies:
        kept_files.read_header(file)  # refuses a file of another format
        lines = filter(None, map(kept_files.as_line, _facts_in(file)))
        facts = merged(facts, kept_files.as_facts(lines)).facts
    return facts


def _replace_copies(earlier: list[str], header: CopyHeader, copy: MergedCopy) -> None:
    """A copy that holds more than its transcript is also put where recall reads it."""
    folders = [kept_folder(), waiting_folder()] if copy.has_more else [waiting_folder()]
    files = [f"{folder}/{os.path.basename(earlier[0])}" for folder in folders]
    header = header._replace(has_more=copy.has_more)
    for file in files:
        kept_files.write(file, header, map(kept_files.as_line, copy.facts))
    for file in set(earlier) - set(files):
        kept_files.delete(file)


def _rewind_mark(header: CopyHeader | None) -> RewindMark | None:
    match header and header.rewinds:
        case [str(tip), str(rewound)]:
            return RewindMark(tip, rewound)
    return None


def _bookmark(header: CopyHeader) -> Bookmark | None:
    match header.bookmark:
        case [int(size), int(mtime_ns), str(inode), int(offset), str(mark)]:
            with contextlib.suppress(ValueError):
                return Bookmark(size, mtime_ns, inode, offset, bytes.fromhex(mark))
    return None


def _deleted_by(header: CopyHeader) -> float:
    """The last change to the nearest folder that is left, which the deletion was or preceded."""
    for folder in locations.path_and_parents(header.transcript):
        with contextlib.suppress(OSError):
            return os.stat(folder).st_mtime
    return 0


def _in_history(facts: RootFacts, log: Log, old: CopyHeader | None) -> str | None:
    """A session without prompts there is purged together with the others of its folder."""
    if log.session in (history := facts.history or set()):
        return log.session
    if old and old.in_history in history and old.transcript == log.path:
        return old.in_history
    return facts.first_in_history(os.path.dirname(log.path))
