"""Writing a file so that a reader, or a crash, finds either all of the old or all of the new."""

import contextlib
import os
from collections.abc import Iterator
from typing import IO

from .digests import digest_of

PRIVATE = 0o600
TEMPORARY = ".ccmemd-*.tmp"


@contextlib.contextmanager
def replacing(
    path: str, mode: int = PRIVATE, mtime_ns: int | None = None, *, is_cache: bool = False
) -> Iterator[IO[bytes]]:
    """The stream's file takes the place of `path` if the block ends without an error.

    A cache does not wait for the disk, so a power cut may leave it damaged.
    """
    discard_leftover(path)
    try:
        with open(_temporary(path), "xb", opener=lambda n, f: os.open(n, f, mode)) as stream:
            with contextlib.suppress(PermissionError):  # a Windows drive has no modes
                os.fchmod(stream.fileno(), mode)
            yield stream
            stream.flush()
            if not is_cache:
                os.fsync(stream.fileno())
            if mtime_ns is not None:
                os.utime(stream.fileno(), ns=(mtime_ns, mtime_ns))
        os.replace(stream.name, path)
        if not is_cache:
            sync_folder(os.path.dirname(path))
    finally:
        discard_leftover(path)


def write(path: str, content: bytes, mode: int = PRIVATE) -> None:
    with replacing(path, mode) as stream:
        stream.write(content)


def flush(stream: IO[bytes]) -> None:
    stream.flush()
    os.fsync(stream.fileno())


def discard_leftover(path: str) -> None:
    """Remove what a killed write of this file left behind."""
    temporary = _temporary(path)
    if os.path.lexists(temporary):
        os.unlink(temporary)


def sync_folder(folder: str) -> None:
    with contextlib.suppress(OSError):  # not every filesystem can sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _temporary(path: str) -> str:
    """The temporary file for a path. Its name is short and fixed, so that a stray one is found."""
    mark = digest_of(os.fsencode(path))[:16]
    return os.path.join(os.path.dirname(path), TEMPORARY.replace("*", mark))
