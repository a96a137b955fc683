"""Running a part of the hook so that neither a crash nor a hang in it reaches the session."""

import _thread
import os
import sys
import time
from collections.abc import Callable

_USUAL_SECONDS = 3.0
_deadlines: dict[int, float] = {}  # by thread


def run_limited(work: Callable[[], object], latest: float) -> None:
    """Run `work` until it ends, fails or is out of time. `latest` is on the monotonic clock."""
    finished = _thread.allocate_lock()
    finished.acquire()

    def guarded() -> None:
        try:
            work()
        except Exception as error:
            if os.environ.get("CCMEMD_DEBUG"):
                sys.excepthook(type(error), error, error.__traceback__)
        finally:
            _deadlines.pop(_thread.get_ident(), None)
            finished.release()

    usual = time.monotonic() + _USUAL_SECONDS
    # A hung mount or a locked index cannot be interrupted, but a thread can be left behind.
    thread = _thread.start_new_thread(guarded, ())
    while not finished.acquire(timeout=0.1):
        if time.monotonic() > min(_deadlines.get(thread, usual), latest):
            break


def need_time(seconds: float) -> None:
    """Give the part that calls this so long from now on, in place of the usual three seconds."""
    _deadlines[_thread.get_ident()] = time.monotonic() + seconds
