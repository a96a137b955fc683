"""Reading a log from where the last reading stopped, unless it was rewritten since."""

import os
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple, TypeVar

from ..disk.digests import fingerprint
from .files import storable

_MARK_BYTES = 4096
Entry = TypeVar("Entry", bound=tuple[Any, ...])


class Bookmark(NamedTuple):
    """A log as it was last seen, and how far it was read."""

    size: int
    mtime_ns: int
    inode: str
    offset: int = 0
    mark: bytes = b""  # a hash of both ends of what was read. Indexes keep it, so it cannot change

    @classmethod
    def at_start(cls, size: int, mtime_ns: int, inode: int) -> "Bookmark":
        return cls(size, storable(mtime_ns), str(inode))

    @classmethod
    def of(cls, info: os.stat_result) -> "Bookmark":
        return cls.at_start(info.st_size, info.st_mtime_ns, info.st_ino)

    def is_unchanged(self, now: "Bookmark") -> bool:
        return self[:3] == now[:3]

    def has_grown(self, now: "Bookmark") -> bool:
        return self.inode == now.inode and self.size < now.size


class LogReader:
    def __init__(self, stream: IO[bytes], now: Bookmark, before: Bookmark | None) -> None:
        self._stream = stream
        self._now = now
        self.offset = 0
        may_resume = before and (before.is_unchanged(now) or before.has_grown(now))
        self.is_resumed = False
        if before and may_resume and self._mark(before.offset) == before.mark:
            self.offset = before.offset
            self.is_resumed = True

    def read(self, parse: Callable[[IO[bytes], int], Iterator[Entry]]) -> Iterator[Entry]:
        """The last field of each entry is the offset to resume from after it."""
        self._stream.seek(self.offset)
        for entry in parse(self._stream, self.offset):
            self.offset = entry[-1]
            yield entry

    def bookmark(self) -> Bookmark:
        return Bookmark(*self._now[:3], self.offset, self._mark(self.offset))

    def _mark(self, offset: int) -> bytes:
        length = min(offset, _MARK_BYTES)
        descriptor = self._stream.fileno()
        return fingerprint([os.pread(descriptor, length, start) for start in (0, offset - length)])
