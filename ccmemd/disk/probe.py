"""Calls that may never return run in a helper process.

A thread would not do: one that waits on a hung FUSE server cannot be killed, and it would keep
the daemon from exiting and from giving up its lock.
"""

import atexit
import contextlib
import pickle
import select
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

PATIENCE = 2.0
_START_UP_PATIENCE = 30.0

_turn = threading.Lock()
_spare: list["_Helper"] = []
_stuck: dict[str, "_Helper"] = {}


class _Helper:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
        )
        assert self.process.stdin and self.process.stdout
        self.questions, self.answers = self.process.stdin, self.process.stdout
        # A slow start is not the mount's fault, so it does not count against its time.
        if self.has_answered(_START_UP_PATIENCE):
            pickle.load(self.answers)

    def has_answered(self, timeout: float) -> bool:
        poller = select.poll()
        poller.register(self.answers, select.POLLIN)
        return bool(poller.poll(timeout * 1000))

    def dismiss(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError):
            self.questions.close()
        self.answers.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(0.1)


def call(mount: str, patience: float, function: Callable[..., Any], *arguments: object) -> Any:
    """Raises TimeoutError if the mount is silent now, or still owes an earlier answer."""
    with _turn:
        if mount in _stuck:
            if not _stuck[mount].has_answered(0):
                raise TimeoutError
            _stuck.pop(mount).dismiss()
        try:
            helper = _spare.pop() if _spare else _Helper()
            pickle.dump((function, arguments), helper.questions)
            helper.questions.flush()
            if not helper.has_answered(patience):
                _stuck[mount] = helper
                raise TimeoutError
            failed, result = pickle.load(helper.answers)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise TimeoutError from None
        _spare.append(helper)
    if failed:
        raise result
    return result


@atexit.register
def _dismiss_all() -> None:
    for helper in (*_spare, *_stuck.values()):
        helper.dismiss()


def _serve() -> None:
    answer: tuple[bool, object] = (False, "ready")
    while True:
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = False, function(*arguments)
        except Exception as error:
            answer = True, error


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError):
        _serve()
