"""Running the calls that may never return in a helper process.

A thread would not do: one that waits on a hung FUSE server cannot be killed, and it would keep
the daemon from exiting and from giving up its lock.
"""

import atexit
import contextlib
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Any

PATIENCE = 2.0
_START_UP_PATIENCE = 30.0

_lock = threading.Lock()
_spare: list["_Helper"] = []
_stuck: dict[str, "_Helper"] = {}


class _Helper:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__]
        quiet = subprocess.DEVNULL
        with theirs:
            self.process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, cwd="/"
            )
        # A slow start is not the mount's fault, so it does not count against its time.
        if self.pipe.poll(_START_UP_PATIENCE):
            self.pipe.recv()

    def dismiss(self) -> None:
        self.process.kill()
        self.pipe.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(0.1)


def call(mount: str, patience: float, function: Callable[..., Any], *arguments: object) -> Any:
    """Call a function in a helper. A silent mount, or one that owes an answer, is a timeout."""
    with _lock:
        if mount in _stuck:
            if not _stuck[mount].pipe.poll():
                raise TimeoutError
            _stuck.pop(mount).dismiss()
        try:
            helper = _spare.pop() if _spare else _Helper()
            helper.pipe.send((function, arguments))
            if not helper.pipe.poll(patience):
                _stuck[mount] = helper
                raise TimeoutError
            failed, result = helper.pipe.recv()
        except (EOFError, ConnectionError):  # the helper died
            raise TimeoutError from None
        _spare.append(helper)
    if failed:
        raise result
    return result


@atexit.register
def _dismiss_all() -> None:
    for helper in (*_spare, *_stuck.values()):
        helper.dismiss()


def _serve(pipe: "Connection[Any, Any]") -> None:
    pipe.send("ready")
    while True:
        function, arguments = pipe.recv()
        try:
            answer = False, function(*arguments)
        except Exception as error:
            answer = True, error
        pipe.send(answer)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        _serve(Connection(sys.stdin.fileno()))
