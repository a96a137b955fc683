"""Greeting each start once, though the plugin and the user's settings may both run the hook.

The hooks settle it between themselves. Reading the settings instead could not tell whether the
user's hook really runs: it may have a matcher, name a program that is gone, or be given by a flag.
"""

import contextlib
import os
import time

from .. import locations
from ..disk import locks

_SAME_START_SECONDS = 10.0


def is_first(start: str) -> bool:
    """Record a session's start, and return whether no other run of the hook has just done so.

    If it cannot be recorded the answer is yes, since two greetings are better than none.
    """
    name = start.encode("utf-8", "replace").hex()
    with contextlib.suppress(OSError):
        file = os.path.join(locations.make_data_folder(), "greeted.lock")
        with open(locks.open_private(file), "r+", errors="replace") as stream:
            locks.lock(stream.fileno())
            recent = [line for line in stream if _is_recent(line)]
            if any(line.startswith(f"{name} ") for line in recent):
                return False
            stream.seek(0)
            stream.writelines([*recent, f"{name} {time.time()}\n"])
            stream.truncate()
    return True


def _is_recent(line: str) -> bool:
    """Whether a line of the file, which holds a name and a time, may be about this start."""
    try:
        return abs(time.time() - float(line.rpartition(" ")[2])) < _SAME_START_SECONDS
    except ValueError:
        return False
