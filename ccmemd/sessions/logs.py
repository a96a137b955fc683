"""Opening and streaming the agents' logs, which are only ever read."""

import contextlib
import errno
import importlib
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from typing import IO

from ..claude import jsonl
from ..claude.files import ABSENT, open_regular
from .bulk import LARGEST_VALUE, without_bulk
from .model import Fact, Log

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_unlisted: ContextVar[list[OSError]] = ContextVar("unlisted")


def names_in(folder: str) -> list[str]:
    """A folder's visible entries. A missing folder is normal, and an unreadable one is noted."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except ABSENT:
        return []
    except OSError as error:
        _unlisted.get([]).append(error)
        return []


@contextlib.contextmanager
def noting_unreadable_folders() -> Iterator[list[OSError]]:
    token = _unlisted.set([])
    try:
        yield _unlisted.get()
    finally:
        _unlisted.reset(token)


@contextlib.contextmanager
def open_log(path: str) -> Iterator[IO[bytes]]:
    """The decompressed bytes. Whatever is wrong with the file comes out as an OSError."""
    with open_regular(path, follow=True) as stream:
        if not path.endswith(".zst"):
            yield stream
            return
        zstd = importlib.import_module(_ZSTD)
        try:
            with zstd.open(stream) as decompressed:
                yield decompressed
        except (zstd.ZstdError, EOFError):
            raise OSError(errno.EIO, "not a whole Zstandard file", path) from None


def read_facts(log: Log, stream: IO[bytes], offset: int = 0) -> Iterator[tuple[Fact | None, int]]:
    """For each record, the stream standing at `offset`: what it says, and where it ends."""
    if log.path.endswith(".json"):
        yield log.read(jsonl.parse(stream.read(LARGEST_VALUE))), 0
        return
    for part in () if offset else log.earlier:
        with open_log(part.path) as earlier:
            for fact, end in _read_lines(log, earlier, 0):
                if end > part.length:
                    break
                yield fact, 0
    yield from _read_lines(log, stream, offset)


def _read_lines(log: Log, stream: IO[bytes], offset: int) -> Iterator[tuple[Fact | None, int]]:
    for record, end in jsonl.read_records(stream, offset, without_bulk):
        yield log.read(record) if record else Fact(is_damaged=True), end
