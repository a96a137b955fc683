"""What the hook has said already, so that it says nothing twice. It never writes to the index."""

import contextlib
import os
import time
from collections.abc import Iterator
from io import TextIOWrapper

from ... import locations
from ...attention.concern import Concern
from ...disk import locks
from ...disk.digests import digest_of

_SAME_START_SECONDS = 10.0
_MOST_CONCERNS = 500


def mark_as_greeted(start: str) -> bool:
    """Record a session's start, and return whether no other run of the hook has just done so.

    The plugin and the user's settings may both run the hook. Reading the settings could not tell
    whether the user's really runs: it may have a matcher, name a program that is gone, or be given
    by a flag. If nothing can be recorded the answer is yes, as two greetings are better than none.
    """
    name = start.encode("utf-8", "replace").hex()
    with contextlib.suppress(OSError), _locked("greeted.lock") as stream:
        recent = [line for line in stream if _is_recent(line)]
        if any(line.startswith(f"{name} ") for line in recent):
            return False
        _overwrite(stream, "".join([*recent, f"{name} {time.time()}\n"]))
    return True


def mark_as_told(concern: Concern) -> bool:
    """Record a concern's episode, and return whether it is new. One that cannot be recorded is."""
    folder = concern.store.folder if concern.store else ""
    key = digest_of(ascii([concern.kind.name, folder, concern.episode]).encode())
    with contextlib.suppress(OSError), _locked("told.lock") as stream:
        told = stream.read().split()
        if key in told:
            return False
        _overwrite(stream, "\n".join([*told[-_MOST_CONCERNS:], key]))
    return True


@contextlib.contextmanager
def _locked(name: str) -> Iterator[TextIOWrapper]:
    """Open a file of the data folder for reading and writing, one process at a time."""
    file = os.path.join(locations.make_data_folder(), name)
    with open(locks.open_private(file), "r+", errors="replace") as stream:
        locks.lock(stream.fileno())
        yield stream


def _overwrite(stream: TextIOWrapper, text: str) -> None:
    stream.seek(0)
    stream.write(text)
    stream.truncate()


def _is_recent(line: str) -> bool:
    """Whether a line, which holds the name of a start and a time, may be about this start."""
    try:
        return abs(time.time() - float(line.rpartition(" ")[2])) < _SAME_START_SECONDS
    except ValueError:
        return False
