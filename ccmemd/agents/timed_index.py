"""Asking the index within a time limit, for the MCP server.

A lock or a scan cannot be interrupted, so the work runs on a thread that can be left behind.
"""

import concurrent.futures
import sqlite3
import threading
from collections.abc import Callable
from typing import TypeVar

from ..errors import Failure
from ..index.read import Reader
from ..index.read.reader import NotReady, is_corruption
from ..recall import tables
from ..refresh import opening
from ..text.times import ago

_SCAN_SECONDS = 2.0
_ANSWER_SECONDS = 8.0
_Result = TypeVar("_Result")


class TimedIndex:
    """Answers questions within a time limit.

    Work that is given up on goes on in the background, so a later call finds it done.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scan: concurrent.futures.Future[None] | None = None
        self._indexing: concurrent.futures.Future[None] | None = None

    def ask(self, question: Callable[[Reader], str]) -> str:
        """Return what `question` makes of the index, or fail if that takes too long."""
        try:
            return _in_background(lambda: self._answer(question)).result(_ANSWER_SECONDS)
        except TimeoutError:
            cause = "the index is locked by another process, or is still being built"
            raise Failure(cause, "Try again in a minute.") from None

    def finish_indexing(self) -> None:
        """Go on with recall's first index in the background, so that a later call has more."""
        with self._lock:
            if self._indexing is None or self._indexing.done():
                self._indexing = _in_background(_index_every_log)

    def _answer(self, question: Callable[[Reader], str]) -> str:
        try:
            return self._from_snapshot(question)
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
        # A damaged search table has been discarded, and a scan mends a damaged index.
        opening.recover()
        return self._from_snapshot(question)

    def _from_snapshot(self, question: Callable[[Reader], str]) -> str:
        """Answer from a fresh scan if one ends soon, and else from the index as it stands."""
        scan = self._running_scan()
        try:
            scan.result(_SCAN_SECONDS)
            is_behind = False
        except TimeoutError:
            is_behind = True
        try:
            reader = opening.open_index(cached=True)
        except NotReady:
            scan.result()  # there is no earlier snapshot to answer from
            reader = Reader()
            is_behind = False
        with reader:
            if not is_behind:
                return question(reader)
            warning = f"The index is locked or busy, so notes are as of {ago(reader.scanned_at())}."
            return f"{warning}\n{question(reader)}"

    def _running_scan(self) -> concurrent.futures.Future[None]:
        with self._lock:
            if self._scan is None or self._scan.done():
                self._scan = _in_background(lambda: opening.open_index().close())
            return self._scan


def _index_every_log() -> None:
    with Reader() as reader:
        tables.complete(reader)


def _in_background(work: Callable[[], _Result]) -> concurrent.futures.Future[_Result]:
    """Start the work on a daemon thread. An executor's would keep the server from exiting."""
    future: concurrent.futures.Future[_Result] = concurrent.futures.Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
