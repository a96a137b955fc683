"""Running a program of the user's choice, which may hang or leave children behind."""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from typing import Any

from ..errors import Failure

_LONGEST_COMPLAINT = 200
_ERROR_TAIL = 2000
_running: set[int] = set()


def hand_over(message: object, command: Sequence[str], timeout: float, name: str = "") -> None:
    """Give a notice to a program as a line of JSON. Raises unless the program succeeds."""
    name = name or os.path.basename(command[0])
    try:
        ended = run(command, json.dumps(message) + "\n", timeout, stdout=subprocess.DEVNULL)
    except subprocess.TimeoutExpired:
        raise Failure(f"{name} timed out after {timeout:g} s") from None
    if ended.returncode:
        last = ended.stderr[-_LONGEST_COMPLAINT:].strip().rpartition("\n")[2]
        raise Failure(f"{name} exited with {ended.returncode}" + (f": {last}" if last else ""))


def run(
    command: Sequence[str], text: str, timeout: float, **options: Any
) -> subprocess.CompletedProcess[str]:
    """Like `subprocess.run`, but a timeout kills the children too. Keeps only the end of stderr."""
    options |= {"stdin": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    with (
        # A file and not a pipe, which a child left in the background would hold open.
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stderr=errors, start_new_session=True, **options) as process,
    ):
        _running.add(process.pid)
        # A timer, since `communicate` times a wait with sleep(), which fails under faketime.
        alarm = threading.Timer(min(timeout, threading.TIMEOUT_MAX), _kill, [process.pid])
        alarm.daemon = True
        alarm.start()
        try:
            output, _ = process.communicate(text)
            if process.pid not in _running:
                raise subprocess.TimeoutExpired(command, timeout)
        finally:
            alarm.cancel()
            if process.returncode is None:
                _kill(process.pid)
            _running.discard(process.pid)
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - _ERROR_TAIL))
        tail = errors.read().decode(errors="replace")
    return subprocess.CompletedProcess(command, process.returncode, output, tail)


def _kill(group: int) -> None:
    _running.discard(group)
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)


@atexit.register
def _kill_all() -> None:
    for group in list(_running):
        _kill(group)
