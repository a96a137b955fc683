"""A store as it is on disk now. What cannot be read is never taken for deleted."""

import functools
import os
import time

from ..bundles.format import LARGEST_BUNDLE, MOST_ENTRIES, fault_in_name
from ..claude.files import ABSENT, is_note, is_note_name, list_files, read_regular, storable
from ..disk.digests import digest_of
from ..errors import explain
from .clone import blob_id
from .layout import Contents

_TICK_NS = 50 * 10**6
_COARSE_TICK_NS = 2 * 10**9


class LocalStore:
    """One listing of a store's folder. The notes are read when `contents` is first used."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._listed_at = time.time_ns()
        self._listing = list_files(folder)
        self.texts: dict[str, bytes] = {}  # filled by `contents`, like the next
        self.mtimes: dict[str, int] = {}

    @property
    def has_notes(self) -> bool:
        return any(map(is_note, self._listing.files))

    @property
    def fault(self) -> str:
        """Why none of the store can be exchanged. It is empty if there is no such cause."""
        sizes = [size for _, size, *_ in filter(is_note, self._listing.files)]
        if len(sizes) > MOST_ENTRIES or sum(sizes) > LARGEST_BUNDLE:
            return f"its store is over {LARGEST_BUNDLE >> 20} MB or {MOST_ENTRIES:,} notes"
        return "its store cannot be read" if "" in self._listing.unreadable else ""

    @property
    def stamp(self) -> str:
        """A digest that changes whenever a file does, provided that `is_stamp_sure`."""
        listed = (sorted(self._listing.files), self._listing.unreadable)
        return digest_of(ascii(listed).encode())[:24]

    @property
    def is_stamp_sure(self) -> bool:
        """Whether every file is so old that a further write would give it another time."""
        return not any(
            abs(self._listed_at - ctime) < (_TICK_NS if ctime % 10**9 else _COARSE_TICK_NS)
            for _, _, _, ctime, _ in self._listing.files
        )

    @functools.cached_property
    def contents(self) -> Contents:
        unusable = {inner.rstrip("/"): "it cannot be read" for inner in self._listing.unreadable}
        for file, _, _, _, is_regular in self._listing.files:
            path = f"{self.folder}/{file}"
            if not is_regular:
                unusable[file] = "it is a link or a special file here"
            elif is_note_name(file):
                try:
                    fault = fault_in_name(file)
                    if fault:
                        unusable[file] = fault
                        continue
                    content = read_regular(path)
                    self.mtimes[file] = storable(os.lstat(path).st_mtime_ns)
                    self.texts[file] = content
                except ABSENT:
                    unusable[file] = "it was being changed"
                except OSError as error:
                    unusable[file] = f"it cannot be read: {error.strerror or explain(error)}"
        return Contents({file: blob_id(text) for file, text in self.texts.items()}, unusable)
