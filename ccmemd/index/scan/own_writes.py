"""When a store was last written, leaving out what ccmemd's own plans wrote."""

import functools
from collections.abc import Mapping

from sqlalchemy import Connection, select

from ..schema import operations, steps
from .changes import IndexedFile

_SECOND_NS = 10**9


class OwnWrites:
    """The times at which plans wrote files. A copy that keeps a note's age is not among them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def last_other_write(self, folder: str, files: Mapping[str, IndexedFile]) -> float | None:
        """The newest mtime that no plan gave, or the newest of all if plans wrote every file."""
        earlier = (self._before_plans(f"{folder}/{file}", files[file].mtime_ns) for file in files)
        mtimes = [mtime for mtime in earlier if mtime is not None]
        newest = max(mtimes or (file.mtime_ns for file in files.values()), default=None)
        return None if newest is None else newest / 1e9

    def _before_plans(self, path: str, mtime_ns: int | None) -> int | None:
        """A file's mtime before plans last rewrote it. None if a plan created it."""
        while mtime_ns is not None and mtime_ns in self._replaced:
            before = self._replaced[mtime_ns].get(path)
            if before is not None and before >= mtime_ns:
                break
            mtime_ns = before
        return mtime_ns

    @functools.cached_property
    def _replaced(self) -> dict[int, dict[str, int | None]]:
        """By the time of a write and then by path, the mtime that the file had before."""
        query = (
            select(steps.c.after_mtime_ns, steps.c.path, steps.c.before_mtime_ns)
            .join(operations)
            .where(steps.c.after_mtime_ns / 1e9 >= operations.c.at - 0.001)
            .where(steps.c.origin.is_(None))  # another machine's change was written by a session
        )
        replaced: dict[int, dict[str, int | None]] = {}
        for written, path, before in self._connection.execute(query):
            # Some filesystems keep no nanoseconds, and some no fraction of a second.
            for tick in (1, 100, 1000, _SECOND_NS):
                replaced.setdefault(written - written % tick, {})[path] = before
        return replaced
