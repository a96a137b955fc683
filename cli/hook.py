"""The answer to Claude Code's SessionStart hook. A session waits on it, so it imports little."""

import _thread
import os
import sys
import time
from collections.abc import Callable
from typing import NoReturn

_TIMEOUT_SECONDS = 3
_LARGEST_INPUT = 1 << 20


def answer() -> NoReturn:
    """Print the answer and exit. If anything goes wrong or takes too long, print nothing."""
    finished = _thread.allocate_lock()
    finished.acquire()
    deadline = time.monotonic() + _TIMEOUT_SECONDS

    def need_time(seconds: float) -> None:
        nonlocal deadline
        deadline = time.monotonic() + seconds

    def work() -> None:
        try:
            _answer(need_time)
        except Exception as error:
            if os.environ.get("CCMEMD_DEBUG"):
                sys.excepthook(type(error), error, error.__traceback__)
        finally:
            finished.release()

    # A hung mount or a locked index cannot be interrupted, but a thread can be left behind.
    _thread.start_new_thread(work, ())
    while not finished.acquire(timeout=0.1):
        if time.monotonic() > deadline:
            break
    os._exit(0)  # nothing is buffered, and the session need not wait for Python to shut down


def _answer(need_time: Callable[[float], None]) -> None:
    import json

    from ccmemd.agents.session_start import Start, greet

    text = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_LARGEST_INPUT)
    event = json.loads(text) if text.strip() else {"cwd": os.getcwd()}
    start = Start(event["cwd"], event.get("source"), event.get("session_id"))
    for greeting in greet(start, need_time):
        os.write(sys.stdout.fileno(), json.dumps(greeting.as_json()).encode() + b"\n")
