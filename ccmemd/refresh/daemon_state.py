"""A daemon is known by its file lock, never by a pid. The locked file says how it is doing."""

import contextlib
import json
import os
import time
from typing import Any, NamedTuple

from .. import __version__, locations
from ..disk import locks
from ..errors import Failure

# Always written whole and in place, so that it can still be changed on a full disk.
_SIZE = 2048
_LONGEST_PROBLEM = 120
_CLAIM_PATIENCE = 0.5


class DaemonState(NamedTuple):
    pid: int | None = None
    watching: bool = False
    watch_limit_reached: bool = False
    problem: str | None = None  # why the index cannot be written
    scans_begun: int = 0
    scans_ended: int = 0  # the number of the last one that ended, in success or in `problem`
    done: int = 0
    total: int = 0
    build: str = ""  # `installed_build()` when it started
    is_on_demand: bool = False  # a session or `setup` started it, for want of a service manager

    @property
    def is_outdated(self) -> bool:
        """Whether it runs other code than this process does, as after an upgrade."""
        return self.build != installed_build()

    @property
    def needs_restart(self) -> bool:
        """Whether it is outdated, and no session will replace it."""
        return self.is_outdated and not self.is_on_demand


def installed_build() -> str:
    """A text that changes with each installation, also of the same version from a later commit."""
    return f"{__version__} {os.stat(locations.__file__).st_mtime_ns}"


def read() -> DaemonState | None:
    """Return how the daemon is doing, or None if none runs on this index."""
    try:
        descriptor = locks.open_private(_file(), os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        if locks.lock(descriptor, wait=False, shared=True):
            return None
        for _ in range(100):
            try:
                fields = json.loads(os.pread(descriptor, _SIZE, 0))
                known = fields.keys() & DaemonState._fields
                return DaemonState(**{name: fields[name] for name in known})
            except ValueError:  # caught in the middle of a write
                time.sleep(0.005)
        return DaemonState()
    finally:
        os.close(descriptor)


class DaemonLock:
    """Held by the daemon for as long as it lives."""

    def __init__(self, *, is_on_demand: bool = False) -> None:
        locations.make_data_folder()
        self._descriptor = locks.open_private(_file())
        # A query holds the lock for an instant, to learn whether anyone else does.
        deadline = time.monotonic() + _CLAIM_PATIENCE
        while not locks.lock(self._descriptor, wait=False):
            other = read() if time.monotonic() > deadline else None
            if other:
                raise Failure(
                    f"a daemon is already running on this index, as pid {other.pid}",
                    "`ccmemd status` shows what it sees.",
                )
            time.sleep(0.01)
        self.state = DaemonState()
        self.update(pid=os.getpid(), build=installed_build(), is_on_demand=is_on_demand)

    def update(self, **fields: Any) -> None:
        if fields.get("problem"):
            fields["problem"] = fields["problem"][:_LONGEST_PROBLEM]
        state = self.state._replace(**fields)
        if state != self.state:
            self.state = state
            os.pwrite(self._descriptor, json.dumps(state._asdict()).ljust(_SIZE).encode(), 0)

    def require_folder(self) -> None:
        """Raises once the lock file is not at its path, where others look for this daemon."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(os.fstat(self._descriptor), os.stat(_file())):
                return
        what = "moved" if os.fstat(self._descriptor).st_nlink else "deleted"
        raise Failure(f"the daemon's lock file was {what}: {_file()}", "Start the daemon again.")


def _file() -> str:
    return os.path.join(locations.data_folder(), "daemon.lock")
