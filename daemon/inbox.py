"""Where the watcher, the scheduler and `scan` leave work for the one worker."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from ccmemd.index.scan.scanner import Dirty

# A temp file, its rename and the MEMORY.md that follows arrive within this, and make one look.
_SETTLE = 0.05
_MOST_HINTS = 20

# A store's id; a root and a project folder's name; or a root, for its stores of no workspace.
Target = int | tuple[str, str] | str


class Request(Enum):
    RESCAN = auto()
    RELOAD = auto()
    START_JOBS = auto()
    STOP = auto()


class Work(NamedTuple):
    requests: set[Request]
    dirty: Dirty
    replaced: set[str]  # folders whose watches may now be on something else


class Inbox:
    """Everything in it is a set, so a storm of events takes no more room than the stores do."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._work = Work(set(), Dirty(), set())
        self._transcripts: set[tuple[str, str]] = set()
        self._hints: deque[str] = deque(maxlen=_MOST_HINTS)
        self._ready_at: float | None = None
        self.on_transcript: Callable[[], None] = lambda: None

    def request(self, request: Request) -> None:
        with self._changed:
            self._work.requests.add(request)
            self._ready_at = time.monotonic()
            self._changed.notify()

    def touch(self, targets: Iterable[Target], replaced: str | None = None) -> None:
        with self._changed:
            mark_dirty(self._work.dirty, targets)
            if replaced:
                self._work.replaced.add(replaced)
            if self._ready_at is None:
                self._ready_at = time.monotonic() + _SETTLE
                self._changed.notify()

    def note_transcript(self, project: tuple[str, str]) -> None:
        """Keep this for the next look, since a busy session must not cause looks of its own."""
        with self._changed:
            self._transcripts.add(project)
        self.on_transcript()

    def take_transcripts(self) -> set[tuple[str, str]]:
        with self._changed:
            taken = self._transcripts
            self._transcripts = set()
            return taken

    def note_arrival(self, folder: str) -> None:
        with self._changed:
            if folder not in self._hints:
                self._hints.appendleft(folder)

    def take(self, timeout: float) -> Work:
        """Wait for work to settle and return it, or return none once the timeout is over."""
        deadline = time.monotonic() + timeout
        with self._changed:
            while True:
                left = min(deadline, self._ready_at or deadline) - time.monotonic()
                if left <= 0:
                    break
                self._changed.wait(left)
            empty = Work(set(), Dirty(), set())
            if self._ready_at is None or self._ready_at > time.monotonic():
                return empty
            work = self._work
            self._work = empty
            self._ready_at = None
            if work.dirty:
                work.dirty.transcripts = self.take_transcripts()
                work.dirty.hints = list(self._hints)
            return work


def mark_dirty(dirty: Dirty, targets: Iterable[Target]) -> None:
    for target in targets:
        if isinstance(target, int):
            dirty.store_ids.add(target)
        elif isinstance(target, tuple):
            dirty.projects.add(target)
        else:
            dirty.roots.add(target)
