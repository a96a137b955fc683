"""Handing a notice to a program that may hang, or leave children behind."""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence

from ..errors import Failure

_LONGEST_COMPLAINT = 200
_running: set[int] = set()


def hand_over(message: object, command: Sequence[str], timeout: float, name: str = "") -> None:
    name = name or os.path.basename(command[0])
    # A file and not a pipe, which a child left in the background would hold open.
    with tempfile.TemporaryFile() as complaints:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            start_new_session=True,
        )
        _running.add(process.pid)
        alarm = threading.Timer(timeout, _kill, [process.pid])
        alarm.daemon = True
        alarm.start()
        process.communicate(json.dumps(message).encode() + b"\n")
        alarm.cancel()
        if process.pid not in _running:
            raise Failure(f"{name} timed out after {timeout:g} s")
        _running.discard(process.pid)
        if process.returncode:
            complaints.seek(max(0, complaints.seek(0, os.SEEK_END) - _LONGEST_COMPLAINT))
            last = complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Failure(f"{name} exited with {process.returncode}" + (f": {last}" * bool(last)))


def _kill(group: int) -> None:
    _running.discard(group)
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)


@atexit.register
def _kill_all() -> None:
    for group in list(_running):
        _kill(group)
