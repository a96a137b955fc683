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
from collections.abc import Collection, Iterator
from typing import NamedTuple

from .. import config as configuration
from .. import locations
from ..claude import jsonl
from ..claude.resuming import Bookmark, LogReader
from ..config import Config
from ..errors import Failure, explain
from ..refresh import recall_backlog
from ..text.progress import progress
from . import kept_files, late_purge
from .expiry import Fate, RootFacts, fate_of
from .keep_limit import KeepLimit
from .kept_files import CopyHeader, copies_in, kept_folder, session_of, waiting_folder
from .logs import open_log, read_facts
from .model import Log
from .sources.claude_code import transcripts

_IN_MEMORY = 8 << 20


class KeepingOutcome(NamedTuple):
    problems: list[str]
    due_at: float = math.inf  # when the mere passing of time next makes work


class _Transcript(NamedTuple):
    root: str
    log: Log
    info: os.stat_result


def catch_up(roots: list[str], only: Collection[str] | None = None) -> KeepingOutcome:
    """`only` holds the transcripts and project folders that may have changed, if that is known."""
    if not recall_backlog.may_keep(config := configuration.load()):
        return KeepingOutcome([])
    with kept_files.locked():
        keeper = _Keeper(config, roots, limit := KeepLimit.load(config))
        if limit.seconds:
            keeper.follow(only)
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

    def follow(self, only: Collection[str] | None) -> None:
        present = self._present(only)
        with progress("Keeping conversations") as report:
            for done, transcript in enumerate(present.values(), 1):
                with self.noting_problems():
                    self._copy(transcript)
                report(done, len(present))
        if only is None:
            waiting = copies_in(waiting_folder())
        else:
            named = (f"{waiting_folder()}/{os.path.basename(path)}" for path in only)
            waiting = list(filter(os.path.isfile, named))
        missing = [file for file in waiting if session_of(file) not in present]
        # Listed again, since one that was being moved can be missed in both folders.
        present = self._present(None) if missing else {}
        for file in missing:
            with self.noting_problems():
                if moved := present.get(session_of(file)):
                    self._copy(moved)
                else:
                    self._settle(file)
        if only is None:
            self._delete_unwanted()

    def _delete_unwanted(self) -> None:
        kept_files.delete_leftovers()
        kept, trusted_time = {}, self._limit.follow_clock(self._now)
        for file in copies_in(kept_folder()):
            with self.noting_problems():
                if not (header := kept_files.read_header(file)) or not header.expired_at:
                    continue
                if trusted_time >= (due_at := header.expired_at + self._limit.seconds):
                    kept_files.delete(file)
                else:
                    self.due_at = min(self.due_at, max(due_at, self._limit.doubted_until))
                    kept[file] = header
        with self.noting_problems():
            for file in late_purge.purged(kept, self._facts):
                kept_files.delete(file)

    @contextlib.contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except (OSError, Failure) as error:
            self.problems.append(f"cannot keep a conversation: {explain(error)}")

    def _present(self, only: Collection[str] | None) -> dict[str, _Transcript]:
        """By session. Of two files with the same name, the larger counts."""
        found, forgotten = [], kept_files.forgotten()
        for root in self._roots:
            for log in transcripts(root, only):
                with contextlib.suppress(OSError):
                    found.append(_Transcript(root, log, os.stat(log.path)))
        found.sort(key=lambda one: one.info.st_size)
        return {one.log.session: one for one in found if one.log.session not in forgotten}

    def _copy(self, transcript: _Transcript) -> None:
        (root, log, info), facts = transcript, self._facts(transcript.root)
        old = kept_files.read_header(file := f"{waiting_folder()}/{log.session}.jsonl")
        if not old and not self._makes_copies:
            return
        now, before = Bookmark.of(info), _bookmark(old) if old else None
        witness = _in_history(facts, log, old)
        header = CopyHeader(root, log.path, info.st_mtime, facts.period, facts.inodes, witness, [])
        if old and before and before.is_unchanged(now) and old._replace(bookmark=[]) == header:
            return
        with open_log(log.path) as stream, tempfile.SpooledTemporaryFile(_IN_MEMORY) as added:
            reader, cwd = LogReader(stream, now, before), None
            for fact, _ in reader.read(functools.partial(read_facts, log)):
                if fact and (fact.text or fact.title or fact.cwd not in (None, cwd)):
                    added.write(kept_files.as_line(fact))
                    cwd = fact.cwd or cwd
            added.seek(0)
            end = reader.bookmark()
            body = itertools.chain(kept_files.read_body(file) if reader.is_resumed else (), added)
            kept_files.write(file, header._replace(bookmark=[*end[:4], end.mark.hex()]), body)

    def _settle(self, file: str) -> None:
        header, kept = kept_files.read_header(file), f"{kept_folder()}/{os.path.basename(file)}"
        if not header or os.path.exists(header.transcript):  # in a root that is no longer read
            return
        directories = (jsonl.parse(line).get("cwd") for line in kept_files.read_body(file))
        directory = next((one for one in directories if isinstance(one, str)), None)
        # The folder's time stands in for a clock that has been set back since the deletion.
        deleted_by = _deleted_by(header)
        absence = self._facts(header.root).absence(header, directory, max(self._now, deleted_by))
        due_at = header.modified_at + absence.period
        if (fate := fate_of(absence)) is Fate.OUT_OF_SIGHT:
            self.due_at = min(self.due_at, due_at)
            return
        if fate is Fate.DELETED:
            kept_files.delete(kept)
        elif not os.path.exists(kept) or _length(kept) <= _length(file):
            # Claude Code sweeps only when it starts, which may be long after a transcript is due.
            expired = header._replace(expired_at=max(due_at, deleted_by))
            kept_files.write(kept, expired, kept_files.read_body(file))
        kept_files.delete(file)


def _bookmark(header: CopyHeader) -> Bookmark | None:
    match header.bookmark:
        case [int(size), int(mtime_ns), str(inode), int(offset), str(mark)]:
            with contextlib.suppress(ValueError):
                return Bookmark(size, mtime_ns, inode, offset, bytes.fromhex(mark))
    return None


def _deleted_by(header: CopyHeader) -> float:
    """The last change to the nearest folder that is left, which the deletion was or preceded."""
    for folder in locations.lineage(header.transcript):
        with contextlib.suppress(OSError):
            return os.stat(folder).st_mtime
    return 0


def _length(file: str) -> int:
    return sum(map(len, kept_files.read_body(file)))


def _in_history(facts: RootFacts, log: Log, old: CopyHeader | None) -> str | None:
    """A session without prompts there is purged together with the others of its folder."""
    if log.session in (history := facts.history or set()):
        return log.session
    if old and old.in_history in history and old.transcript == log.path:
        return old.in_history
    return facts.first_in_history(os.path.dirname(log.path))
