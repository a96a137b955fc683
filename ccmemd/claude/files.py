"""Listing and reading the files of a store."""

import codecs
import errno
import os
import re
import stat
from collections.abc import Collection
from io import BufferedReader
from typing import NamedTuple

from ..locations import MOST_LINKS
from .credential_names import is_credentials_name

MEMORY_INDEX = "MEMORY.md"
LARGEST_KEPT = 10 << 20
_FARTHEST_NS = 9 * 10**18
ABSENT = (FileNotFoundError, NotADirectoryError)
_ARCHIVE_FOLDER = (
    r"(?i)(?:^|/)(?:[^/]*[-_ ])?(?:archives?|archived|attic|deprecated|obsolete|old|retired|trash)"
    r"(?:[-_ ]?[0-9][^/]*)?/"
)

# Path inside the store, size, mtime and ctime in ns, and whether it is a regular file.
# A plain tuple, since a rescan makes one for every file of every store.
File = tuple[str, int, int, int, bool]


class Listing(NamedTuple):
    files: list[File]
    unreadable: list[str]  # folders inside the store that could not be read; "" is the store


def list_files(folder: str, others: Collection[str] = ()) -> Listing:
    """Every file below a store, links not followed. `others` are stores that lie inside it."""
    files: list[File] = []
    unreadable = []
    pending = [""]
    while pending:
        inner = pending.pop()
        try:
            # Through a descriptor, each stat resolves one name instead of the whole path.
            descriptor = os.open(f"{folder}/{inner}", os.O_RDONLY | os.O_DIRECTORY)
            try:
                for name in os.listdir(descriptor):
                    try:
                        info = os.lstat(name, dir_fd=descriptor)
                    except FileNotFoundError:
                        continue
                    if not stat.S_ISDIR(info.st_mode):
                        files.append(_file(inner + name, info))
                    elif f"{folder}/{inner}{name}" not in others:
                        pending.append(f"{inner}{name}/")
            finally:
                os.close(descriptor)
        except ABSENT:
            continue
        except OSError:
            unreadable.append(inner)
    return Listing(files, unreadable)


def list_one_file(folder: str, name: str) -> Listing:
    try:
        return Listing([_file(name, os.lstat(f"{folder}/{name}"))], [])
    except ABSENT:
        return Listing([], [])
    except OSError:
        return Listing([], [""])


def _file(path: str, info: os.stat_result) -> File:
    return path, info.st_size, info.st_mtime_ns, info.st_ctime_ns, stat.S_ISREG(info.st_mode)


def storable(time_ns: int) -> int:
    """A file can be dated past 2262, which SQLite's integers cannot hold."""
    return max(-_FARTHEST_NS, min(time_ns, _FARTHEST_NS))


def is_note_name(path: str) -> bool:
    """Markdown, except in hidden folders, editors' leavings, and what could be an env file."""
    folders, _, name = path.lower().rpartition("/")
    is_markdown = name.endswith(".md") and not name.startswith((".env", ".#", "._"))
    return is_markdown and not is_hidden(folders)


def is_hidden(path: str) -> bool:
    """Whether any name in a path within a store begins with a dot."""
    return path.startswith(".") or "/." in path


def is_archived(file: str) -> bool:
    """Whether a note lies in a folder whose name says that it was put away."""
    return "/" in file and bool(re.search(_ARCHIVE_FOLDER, file))


def is_note(file: File) -> bool:
    path, _, _, _, is_regular = file
    return is_regular and is_note_name(path)


def is_never_opened(path: str) -> bool:
    """Whether its name is that of credentials, a key or an env file."""
    return is_credentials_name(path.rpartition("/")[2])


def open_regular(path: str, *, follow: bool = False) -> BufferedReader:
    return open(_open(path, follow)[0], "rb")


def _open(path: str, follow: bool) -> tuple[int, int]:
    """A descriptor for reading and the file's size, without ever blocking on a FIFO or a device."""
    descriptor = _open_permitted(path, follow)
    info = os.fstat(descriptor)
    if not stat.S_ISREG(info.st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "not a regular file", path)
    return descriptor, info.st_size


def _open_permitted(path: str, follow: bool) -> int:
    """Links to the file are followed one by one, so that each name on the way is checked.

    A link among the folders above cannot change the file's name, and is left to the kernel.
    """
    current = path
    for _ in range(MOST_LINKS):
        if is_never_opened(current):
            cause = f"it leads to {os.path.basename(current)}, which ccmemd never opens"
            raise OSError(errno.EPERM, cause, path)
        try:
            return os.open(current, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        except OSError as error:
            if not follow or error.errno != errno.ELOOP:
                raise
        current = os.path.join(os.path.dirname(current), os.readlink(current))
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)


def read_regular(path: str, *, follow: bool = False, limit: int = LARGEST_KEPT) -> bytes:
    descriptor, size = _open(path, follow)
    try:
        # Asking for the file's size, not the limit, spares a buffer of that size for each note.
        content = os.read(descriptor, min(size, limit) + 1)
        if len(content) != size:  # otherwise the extra byte has shown that it ends here
            while len(content) <= limit:
                more = os.read(descriptor, max(len(content), 4096))
                if not more:
                    break
                content += more
    finally:
        os.close(descriptor)
    if len(content) > limit:
        raise OSError(errno.EFBIG, f"larger than {limit >> 20} MB", path)
    return content


def read_or_none(path: str, *, follow: bool = False, limit: int = LARGEST_KEPT) -> bytes | None:
    try:
        return read_regular(path, follow=follow, limit=limit)
    except OSError:
        return None


def as_text(content: bytes) -> str:
    """The content as text that is only read. Text that is written back needs `decode`."""
    return content.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace")


def wide_encoding(content: bytes) -> str | None:
    """The name of the encoding, if a byte order mark declares UTF-16 or UTF-32."""
    # The mark of UTF-32 begins as that of UTF-16 does.
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "UTF-32"
    return "UTF-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None


def in_utf8(content: bytes) -> bytes:
    """A note that was saved in a wide encoding, as UTF-8. Any other content stays as it is."""
    encoding = wide_encoding(content)
    try:
        return content.decode(encoding).encode() if encoding else content
    except UnicodeDecodeError:  # as when UTF-8 was appended to it
        return content


def decode(content: bytes) -> str:
    """Text that `encode` turns back into the same bytes."""
    return content.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def list_folders(parent: str) -> list[str]:
    """Names that may be folders, links included. Raises unless the parent is simply absent."""
    try:
        with os.scandir(parent) as entries:
            return sorted(e.name for e in entries if not e.is_file(follow_symlinks=False))
    except ABSENT:
        return []
