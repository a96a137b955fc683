"""What the hook has said already, so that it says nothing twice.

It never writes to the index, and keeps no text. If nothing can be recorded, everything is new.
"""

import contextlib
import os
import time
from collections.abc import Iterator

from ... import locations
from ...disk import locks
from ...disk.digests import checksum, digest_of

_SAME_EVENT_SECONDS = 10.0
_REFUSAL_SECONDS = 24 * 3600.0
_QUIET_SECONDS = 24 * 3600.0
_IN_MIND_SECONDS = 1800.0  # no event tells when a subagent's context is compacted
_MOST_MARKS = 500


def is_first_to_answer(event: str) -> bool:
    """Record an event, and return whether no other run of the hook has just done so.

    Two of the plugin's rules can match one file, and the user's settings may run the hook too.
    Reading the settings could not tell whether the user's really runs: it may have a matcher, name
    a program that is gone, or be given by a flag.
    """
    key = event.encode("utf-8", "replace").hex()
    return _is_new_within("greeted.lock", _SAME_EVENT_SECONDS, key)


def mark_as_told(*subject: str) -> bool:
    """Record that the user is told of something, and return whether it is new."""
    return _is_new_in("told.lock", _digest(subject))


def mark_as_hinted(*subject: str) -> bool:
    """The same for the model. Its hints are many, and must not crowd out the user's record."""
    return _is_new_in("hinted.lock", checksum(subject))


def mark_as_in_mind(session: str, *subject: str) -> bool:
    """Record what a session is told of a note that it reads, and return whether it is news."""
    key = f"{checksum([session])}-{checksum(subject)}"
    return _is_new_within("in-mind.lock", _IN_MIND_SECONDS, key)


def clear_mind(session: str) -> None:
    """Record that a session has lost its context, and with it what it was told."""
    with contextlib.suppress(OSError), _recent_marks("in-mind.lock", _IN_MIND_SECONDS) as marks:
        for key in [key for key in marks if key.startswith(f"{checksum([session])}-")]:
            del marks[key]


def was_quiet(state: str) -> bool:
    """Whether a part has lately had nothing to say about this state of things."""
    with contextlib.suppress(OSError), _recent_marks("quiet.lock", _QUIET_SECONDS) as marks:
        return state in marks
    return False


def mark_as_quiet(state: str) -> None:
    with contextlib.suppress(OSError), _recent_marks("quiet.lock", _QUIET_SECONDS) as marks:
        marks[state] = time.time()


def mark_as_refused(*write: str) -> bool:
    """Record that a write is refused, and return whether it is the first time.

    It raises OSError if nothing can be recorded, as the write would then be refused for ever.
    """
    key = _digest(write)
    with _recent_marks("refused.lock", _REFUSAL_SECONDS) as marks:
        is_first = key not in marks
        marks[key] = time.time()
    return is_first


def forget_refusal(*write: str) -> None:
    with _recent_marks("refused.lock", _REFUSAL_SECONDS) as marks:
        marks.pop(_digest(write), None)


def _is_new_in(name: str, key: str) -> bool:
    with contextlib.suppress(OSError), _lines_of(name) as keys:
        if key in keys:
            return False
        keys.append(key)
    return True


def _is_new_within(name: str, seconds: float, key: str) -> bool:
    with contextlib.suppress(OSError), _recent_marks(name, seconds) as marks:
        if key in marks:
            return False
        marks[key] = time.time()
    return True


def _digest(words: tuple[str, ...]) -> str:
    return digest_of(ascii(list(words)).encode())


@contextlib.contextmanager
def _recent_marks(name: str, seconds: float) -> Iterator[dict[str, float]]:
    """The times of a file's recent keys. What the block makes of them is saved."""
    with _lines_of(name) as lines:
        marks = {}
        for line in lines:
            key, _, at = line.partition(" ")
            with contextlib.suppress(ValueError):
                if abs(time.time() - float(at)) < seconds:
                    marks[key] = float(at)
        yield marks
        lines[:] = [f"{key} {at}" for key, at in marks.items()]


@contextlib.contextmanager
def _lines_of(name: str) -> Iterator[list[str]]:
    """The lines of a file in the data folder, for one process at a time to change."""
    file = os.path.join(locations.make_data_folder(), name)
    with open(locks.open_private(file), "r+", errors="replace") as stream:
        locks.lock(stream.fileno())
        lines = stream.read().splitlines()
        before = list(lines)
        yield lines
        if lines != before:
            stream.seek(0)
            stream.write("\n".join(lines[-_MOST_MARKS:]))
            stream.truncate()
