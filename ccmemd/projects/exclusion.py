"""Whether `exclude` in the config keeps a folder, a store or a session out."""

import contextlib
import functools
import os
from collections.abc import Iterable

from .. import config as configuration
from ..claude.names import LONGEST_PLAIN_NAME, flatten
from ..claude.repository import workspace_of
from ..config import Config
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..locations import is_within


class Exclusion:
    """What is excluded, by the config as it is now and a snapshot of the index.

    It is false if the config excludes nothing, and then no question costs anything. A broken
    config raises `Failure`, on which a caller must copy nothing.
    """

    def __init__(self, reader: Reader | None, config: Config | None = None) -> None:
        self._reader = reader
        self._configured = (config or configuration.load()).exclude
        self._answers: dict[str, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._configured)

    def has_folder(self, path: str, at: float | None = None) -> bool:
        """Whether a folder or a file belongs to an excluded project, now or at an earlier time."""
        if not self:
            return False
        if path not in self._answers:
            self._answers[path] = any(map(self._covers, self._spellings(path)))
        return self._answers[path]

    def has_session(self, paths: Iterable[str], file: str = "", at: float | None = None) -> bool:
        """Whether a session is excluded, as a whole.

        `paths` are the folders that it worked in and the files that it touched, `file` is its
        transcript, and `at` is when it began.
        """
        if not self:
            return False
        paths = list(paths)
        if paths:
            return any(self.has_folder(path, at) for path in paths)
        return self._may_be_named(file.rpartition("/projects/")[2].partition("/")[0])

    def has_store(self, store: Store) -> bool:
        return store.id in self.store_ids

    @functools.cached_property
    def store_ids(self) -> frozenset[int]:
        """The ids of the excluded stores, removed ones too."""
        if not self or not self._reader:
            return frozenset()
        return frozenset(s.id for s in self._reader.every_store() if self._is_excluded(s))

    @property
    def stamp(self) -> str:
        """A text that changes whenever the answers may. It is empty if nothing is excluded."""
        return "\n".join(sorted(self._folders))

    def _is_excluded(self, store: Store) -> bool:
        paths = (store.path, *store.candidates, store.moved_to, store.relinked_to)
        if any(map(self.has_folder, filter(None, paths))) or self._covers(store.notes_folder):
            return True
        return not store.path and self._may_be_named(store.name)

    def _may_be_named(self, name: str) -> bool:
        starts = (flatten(folder)[:LONGEST_PLAIN_NAME] for folder in self._folders)
        return any(f"{name.lower()}-".startswith(f"{start}-") for start in starts)

    def _covers(self, path: str) -> bool:
        return any(is_within(path.lower(), folder) for folder in self._folders)

    def _spellings(self, path: str) -> list[str]:
        with contextlib.suppress(OSError):
            return [path, self._disk.resolve(path), self._disk.ask(path, workspace_of, path)]
        return [path]

    @functools.cached_property
    def _disk(self) -> Disk:
        return Disk()

    @functools.cached_property
    def _folders(self) -> set[str]:
        real = map(os.path.realpath, self._configured)
        return {folder.lower() for folder in (*self._configured, *real)}
