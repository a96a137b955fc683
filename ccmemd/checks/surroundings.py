"""What the checks may ask of the disk and of other stores. No question can hang or raise."""

import functools
import json
import os
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from ..claude import settings
from ..claude.names import encode
from ..claude.repository import checkout_of
from ..claude.settings_file import DIRECTORY_KEY
from ..disk.view import Disk
from ..index.read.reader import Reader
from ..index.read.rows import Store
from .workspace_settings import Layer, layers

Result = TypeVar("Result")


class Seat(NamedTuple):
    """Whose a store is. Whole Store records would cost a quiet scan several times as much."""

    id: int
    name: str
    root: str
    kind: str
    real_folder: str | None
    reason: str
    path: str | None


def seats(reader: Reader, where: str = "1", *parameters: object) -> list[Seat]:
    query = f"SELECT {', '.join(Seat._fields)} FROM v_stores WHERE status != 'REMOVED' AND {where}"
    return list(map(Seat._make, reader.rows(query, *parameters)))


class Surroundings:
    """It remembers what it saw, so make a new one for each round of checks."""

    def __init__(self, reader: Reader, more_starts: list[tuple[str, str]] | None = None) -> None:
        self.reader = reader
        self.more_starts = more_starts or []  # root and folder, where no session has begun yet
        self._checkouts: dict[str, str | None] = {}
        self._custom_folders: dict[str, str | None] = {}

    @functools.cached_property
    def disk(self) -> Disk:
        return Disk()

    @functools.cached_property
    def linked_folders(self) -> set[str]:
        """The folders that more than one store leads to."""
        query = "SELECT real_folder FROM stores GROUP BY real_folder HAVING count(*) > 1"
        return {folder for (folder,) in self.reader.rows(query)}

    @functools.cached_property
    def settings_layers(self) -> list[Layer]:
        return layers(self.reader, self.disk, self.more_starts)

    @functools.cached_property
    def custom_folders(self) -> dict[str, Layer]:
        """The real folders that settings name as stores, each with a file that names it."""
        found: dict[str, Layer] = {}
        for layer in self.settings_layers:
            folder = settings.accepted_folder(layer.file.values.get(DIRECTORY_KEY) or "")
            if folder and not layer.is_overridden and (real := self.resolve(folder)):
                found.setdefault(real, layer)
        return found

    def store(self, seat: Seat) -> Store:
        store = self.reader.store(seat.id)
        assert store
        return store

    def candidates(self, seat: Seat) -> list[str]:
        listed = self.reader.value("SELECT candidates FROM stores WHERE id = ?", seat.id)
        return list(json.loads(listed or "[]"))

    def ask(self, path: str, function: Callable[..., Result], *arguments: object) -> Result | None:
        """None if the disk cannot say."""
        try:
            return self.disk.ask(path, function, *arguments)
        except OSError:
            return None

    def is_missing(self, path: str) -> bool:
        """True only if it is certainly not there."""
        try:
            self.disk.lstat(self.disk.resolve(path))
        except (FileNotFoundError, NotADirectoryError):
            return True
        except (OSError, ValueError):
            pass
        return False

    def resolve(self, path: str) -> str | None:
        try:
            return self.disk.resolve(path)
        except OSError:
            return None

    def folder_used(self, root: str, workspace: str) -> str | None:
        """The store that a session started in this live, link-free workspace would load."""
        if self.disk.risky_mount(workspace) or not self._is_plain(workspace):
            return self.ask(workspace, settings.memory_folder, root, workspace)
        if root not in self._custom_folders:
            self._custom_folders[root] = self.ask(root, settings.users_custom_folder, root)
        return self._custom_folders[root] or f"{root}/projects/{encode(workspace)}/memory"

    def _is_plain(self, workspace: str) -> bool:
        """It has no settings of its own, and is no part of a repository that lies elsewhere."""
        if os.access(f"{workspace}/.claude", os.F_OK):
            return False
        if os.access(f"{workspace}/.git", os.F_OK):
            return os.access(f"{workspace}/.git/", os.F_OK)
        parent = workspace.rpartition("/")[0] or "/"
        if parent not in self._checkouts:
            self._checkouts[parent] = self.ask(parent, checkout_of, parent)
        return self._checkouts[parent] is None
