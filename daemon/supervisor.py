"""The main thread: it takes signals and requests, and ends the process if any part has died."""

import atexit
import logging
import math
import os
import select
import signal
import threading
import time

from ccmemd import __version__, config, locations
from ccmemd.disk import system
from ccmemd.errors import Failure, explain
from ccmemd.refresh import daemon_requests, on_demand

from . import log_lines
from .inbox import Inbox, Request
from .schedule import Schedule
from .sd_notify import ServiceManager
from .worker import Worker

_TICK = 2.0
_MOUNTS_EVERY = 30.0  # where the system gives no signal
_CLOCK_JUMP = 5.0
_STOP_SECONDS = 5.0
_CONFIG_SETTLES = 1.0  # so that a file which is being saved is not read half-written
log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self) -> None:
        self._signals, self._wake = os.pipe()
        os.set_blocking(self._wake, False)
        signal.set_wakeup_fd(self._wake)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
            # Python drops its handlers as it ends. A late signal would then kill the process, and
            # systemd takes that for a clean stop, after which it starts no new daemon.
            atexit.register(signal.signal, number, signal.SIG_IGN)
        self._death: BaseException | None = None
        threading.excepthook = self._on_thread_death
        self._config_stamp = _config_stamp()
        self._config_changed_at = math.inf
        settings = config.load()
        self._daemon_lock = on_demand.take_daemon_lock()
        self._requests = daemon_requests.listen()
        os.chdir("/")  # so that the daemon holds no drive in use
        log_lines.start()
        self._inbox = Inbox()
        self._manager = ServiceManager()
        self._schedule = Schedule(lambda: self._inbox.request(Request.RESCAN))
        self._worker = Worker(
            settings, self._inbox, self._daemon_lock, self._manager, self._schedule.every
        )
        self._mounts = system.parse_mounts(system.mount_table())
        self._mounts_read_at = time.monotonic()
        self._clock_offset = time.time() - time.monotonic()

    def run(self) -> int:
        log.info("ccmemd %s started as pid %d", __version__, os.getpid())
        self._worker.start()
        try:
            self._supervise()
        finally:
            self._manager.stopping()
            self._schedule.stop()
            self._inbox.request(Request.STOP)
            for job in self._worker.jobs:
                job.stop()
            # A worker that is stuck is left behind: whatever it was writing is rolled back.
            self._worker.join(_STOP_SECONDS)
        log.info("stopped")
        return 0

    def _supervise(self) -> None:
        mount_signal = system.open_mount_signal()
        urgent = [] if mount_signal is None else [mount_signal]
        while True:
            readable, _, mounted = select.select([self._signals, self._requests], [], urgent, _TICK)
            if self._signals in readable:
                numbers = os.read(self._signals, 256)
                if signal.SIGTERM in numbers or signal.SIGINT in numbers:
                    return
                if signal.SIGHUP in numbers:
                    self._inbox.request(Request.RELOAD)
            if self._requests in readable:
                if daemon_requests.STOP in os.read(self._requests, 1 << 16):
                    return
                self._inbox.request(Request.RESCAN)
            is_poll_due = time.monotonic() > self._mounts_read_at + _MOUNTS_EVERY
            if mounted or (mount_signal is None and is_poll_due):
                self._follow_mounts()
            self._follow_clock()
            self._follow_config()
            if any(job.is_due() for job in self._worker.jobs):
                self._inbox.request(Request.START_JOBS)
            self._check_parts()

    def _follow_mounts(self) -> None:
        """Tell the watcher of mounts and unmounts, which cause no file event."""
        self._mounts_read_at = time.monotonic()
        before = self._mounts
        self._mounts = system.parse_mounts(system.mount_table())
        for point, _ in before.items() ^ self._mounts.items():
            self._worker.watcher.mount_changed(point)

    def _follow_clock(self) -> None:
        """Rescan if the two clocks have parted, as when the wall clock is set or after suspend."""
        before = self._clock_offset
        self._clock_offset = time.time() - time.monotonic()
        if abs(self._clock_offset - before) > _CLOCK_JUMP:
            self._schedule.restart()
            self._inbox.request(Request.RESCAN)

    def _follow_config(self) -> None:
        """Reload the config once it has been saved."""
        stamp = _config_stamp()
        if stamp != self._config_stamp:
            self._config_stamp = stamp
            self._config_changed_at = time.monotonic()
        elif time.monotonic() - self._config_changed_at > _CONFIG_SETTLES:
            self._config_changed_at = math.inf
            self._inbox.request(Request.RELOAD)

    def _check_parts(self) -> None:
        self._daemon_lock.require_folder()
        if isinstance(self._death, Failure):
            raise self._death
        if self._death or not self._worker.watcher.poll():
            cause = explain(self._death) if self._death else "the watcher stopped"
            raise Failure(f"a thread of the daemon died: {cause}", "Start the daemon again.")

    def _on_thread_death(self, death: threading.ExceptHookArgs) -> None:
        self._death = death.exc_value
        os.write(self._wake, b"\0")


def _config_stamp() -> tuple[int, ...]:
    try:
        info = os.stat(locations.config_file())
    except OSError:
        return ()
    return info.st_ino, info.st_size, info.st_ctime_ns
