"""Noticing workspaces come and go where there is no inotify.

FSEvents watches whole trees only. On the folders above workspaces it would report every write on
the machine, and watchdog would then drop the very events that matter: those of child folders.
"""

import os
import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from watchdog.events import DirCreatedEvent, DirDeletedEvent, FileSystemEventHandler

from ccmemd.disk.view import Disk


class _Listing(NamedTuple):
    mtime_ns: int = 0
    entries: frozenset[tuple[str, int]] = frozenset()  # each path with its inode


class PolledFolders:
    """A poll costs one `stat` for each folder, and lists only those that have changed."""

    limited = False

    def __init__(self, handler: FileSystemEventHandler) -> None:
        self._handler = handler
        self._turn = threading.Lock()
        self._listings: dict[str, _Listing] = {}

    def follow(self, wanted: Mapping[str, bool], _replaced: object) -> Iterator[str]:
        """Yields each folder that is newly followed."""
        disk = Disk()
        with self._turn:
            kept = {path: self._listings.get(path) for path in wanted if not disk.risky_mount(path)}
            self._listings = {path: old or _list(path, _Listing()) for path, old in kept.items()}
        return (path for path, old in kept.items() if old is None)

    def poll(self) -> bool:
        with self._turn:
            for folder, before in self._listings.items():
                now = _list(folder, before)
                self._listings[folder] = now
                for path, _ in before.entries - now.entries:
                    self._handler.dispatch(DirDeletedEvent(path))
                for path, _ in now.entries - before.entries:
                    self._handler.dispatch(DirCreatedEvent(path))
        return True


def _list(folder: str, before: _Listing) -> _Listing:
    try:
        mtime_ns = os.lstat(folder).st_mtime_ns
        if mtime_ns == before.mtime_ns:
            return before
        with os.scandir(folder) as entries:
            others = [entry for entry in entries if not entry.is_file(follow_symlinks=False)]
        return _Listing(mtime_ns, frozenset((entry.path, entry.inode()) for entry in others))
    except OSError:
        return _Listing()
