"""Work too heavy for the daemon, done in a process that ends, once things have settled."""

import logging
import math
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from typing import IO, NamedTuple

from ccmemd.errors import explain

_STOP_SECONDS = 2.0
_LOWEST_PRIORITY = 19
log = logging.getLogger(__name__)


class Pace(NamedTuple):
    """When a job runs. The times are in seconds."""

    quiet: float = 3.0  # this long without activity counts as settled
    first_gap: float = 5.0
    longest_wait: float = 300.0  # for things to settle, and between runs while activity goes on
    is_lowest_priority: bool = True
    looks_back: bool = False  # `prepare` is called again once a run has ended


_UNHURRIED = Pace()


class _Run(NamedTuple):
    process: subprocess.Popen[bytes]
    output: IO[bytes]


class BackgroundJob:
    """One process at a time. Runs grow rarer while activity goes on.

    `prepare` is called on the worker's thread. It returns Python's arguments, such as
    `["-m", "module"]`, or None if there is nothing to do. What the process prints is logged.
    """

    def __init__(
        self, name: str, prepare: Callable[[], list[str] | None], pace: Pace = _UNHURRIED
    ) -> None:
        self._name = name
        self._prepare = prepare
        self._pace = pace
        self._lock = threading.Lock()
        self._running: _Run | None = None
        self._is_stopped = False
        self._gap = pace.first_gap
        # These are by the monotonic clock.
        self._first_activity = math.inf
        self._settled_at = math.inf
        self._ended_at = -math.inf

    def note_activity(self) -> None:
        """Record that there may be work. This costs next to nothing, on any thread."""
        with self._lock:
            now = time.monotonic()
            self._first_activity = min(self._first_activity, now)
            self._settled_at = min(
                now + self._pace.quiet, self._first_activity + self._pace.longest_wait
            )

    def is_due(self) -> bool:
        """Whether a run should start. A run that has ended is logged first."""
        with self._lock:
            if self._running and self._running.process.poll() is not None:
                self._report(self._running)
                self._running = None
                self._ended_at = time.monotonic()
                if self._pace.looks_back and self._settled_at == math.inf:
                    self._settled_at = self._ended_at
            ready_at = max(self._settled_at, self._ended_at + self._gap)
            return not self._running and time.monotonic() >= ready_at

    def start_if_due(self) -> None:
        if not self.is_due():
            return
        with self._lock:
            is_busy = self._first_activity < self._ended_at + 2 * self._gap
            self._first_activity = self._settled_at = math.inf
        arguments = self._prepare()
        if arguments is None:
            return
        with self._lock:
            if is_busy:
                self._gap = min(2 * self._gap, self._pace.longest_wait)
            else:
                self._gap = self._pace.first_gap
            try:
                self._running = None if self._is_stopped else _start(arguments, self._pace)
            except OSError as error:
                log.warning("%s: %s", self._name, explain(error))

    def stop(self) -> None:
        """End the running process, whose work must bear being cut off anywhere."""
        with self._lock:
            self._is_stopped = True
            if self._running:
                self._running.process.terminate()
                try:
                    self._running.process.wait(_STOP_SECONDS)
                except subprocess.TimeoutExpired:
                    self._running.process.kill()

    def _report(self, run: _Run) -> None:
        process, output = run
        with output:
            output.seek(0)
            lines = output.read().decode(errors="replace").splitlines()
        if process.returncode:
            why = lines[-1] if lines else f"exit code {process.returncode}"
            log.warning("%s failed: %s", self._name, why)
        else:
            for line in lines:
                log.info("%s: %s", self._name, line)


def _start(arguments: list[str], pace: Pace) -> _Run:
    output = tempfile.TemporaryFile()  # noqa: SIM115  (a pipe would fill up, since nobody reads yet)
    command = [sys.executable, "-P", "-X", "utf8", *arguments]
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        if pace.is_lowest_priority:
            os.setpriority(os.PRIO_PROCESS, process.pid, _LOWEST_PRIORITY)
    except OSError as error:
        log.debug("cannot lower a job's priority: %s", explain(error))
    return _Run(process, output)
