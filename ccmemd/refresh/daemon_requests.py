"""Asking the daemon to scan or to stop. A FIFO reaches it even from another PID namespace."""

import contextlib
import os
import time
from collections.abc import Callable

from .. import locations
from ..errors import Failure
from . import daemon_state

STOP = b"q"
_SCAN = b"!"
_ANSWER_PATIENCE = 120.0
_STOP_PATIENCE = 20.0


def listen() -> int:
    """The daemon's end: readable whenever someone has asked."""
    with contextlib.suppress(FileExistsError):
        os.mkfifo(_fifo(), 0o600)
    return os.open(_fifo(), os.O_RDWR | os.O_NONBLOCK)


def ask_for_scan(report: Callable[[int, int], None]) -> bool:
    """Wait for a whole scan that began after this call. False if the daemon went away."""
    first = last = daemon_state.read()
    asked = False
    moved_at = time.monotonic()
    while first:
        state = daemon_state.read()
        if not state:
            break
        if state.pid != first.pid:
            first = state
            asked = False
        if state.scans_ended > first.scans_begun:
            if state.problem:
                raise Failure(f"the daemon cannot scan: {state.problem}", "It will keep trying.")
            return True
        if state != last:
            last = state
            moved_at = time.monotonic()
        elif time.monotonic() - moved_at > _ANSWER_PATIENCE:
            raise Failure(
                f"the daemon (pid {state.pid}) does not answer",
                "Restart it, or pass --cached to read what it last saw.",
            )
        asked = asked or _send(_SCAN)
        report(state.done, state.total)
        time.sleep(0.01)
    return False


def ask_to_stop() -> None:
    """Wait until the daemon that is running, if any, has ended."""
    first = state = daemon_state.read()
    asked = False
    deadline = time.monotonic() + _STOP_PATIENCE
    while first and state and state.pid == first.pid:
        if time.monotonic() > deadline:
            cause = f"the daemon (pid {state.pid}) does not stop when asked"
            raise Failure(cause, "End that process, then run this again.")
        asked = asked or _send(STOP)
        time.sleep(0.01)
        state = daemon_state.read()


def _send(request: bytes) -> bool:
    try:
        descriptor = os.open(_fifo(), os.O_WRONLY | os.O_NONBLOCK)
    except OSError:  # it has the lock, and is about to listen
        return False
    with contextlib.suppress(BlockingIOError, BrokenPipeError):
        os.write(descriptor, request)
    os.close(descriptor)
    return True


def _fifo() -> str:
    return os.path.join(locations.data_folder(), "daemon.fifo")
