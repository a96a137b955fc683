"""File locks. The kernel frees them when a process dies, so they never go stale."""

import contextlib
import os
from collections.abc import Iterator


def open_private(file: str, flags: int = os.O_RDWR | os.O_CREAT) -> int:
    return os.open(file, flags, 0o600)


@contextlib.contextmanager
def held(file: str, *, wait: bool = True, shared: bool = False) -> Iterator[bool]:
    """Yields whether the lock was had, which it always is with `wait`."""
    with open(open_private(file)) as stream:
        yield lock(stream.fileno(), wait=wait, shared=shared)


def lock(descriptor: int, *, wait: bool = True, shared: bool = False) -> bool:
    import fcntl  # late, so that native Windows gets as far as being refused

    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        fcntl.flock(descriptor, mode if wait else mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
