"""Which store a session loads, given the folder that it starts in."""

import contextlib
import functools
import os
from typing import NamedTuple

from ..claude import settings
from ..claude.names import encode
from ..claude.places import project_place
from ..claude.repository import checkout_of
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..locations import default_root
from ..text.display import short_path


class Destination(NamedTuple):
    """A folder for notes, which need not be a store yet."""

    folder: str
    label: str
    root: str
    workspace: str | None
    store: Store | None  # None if Claude Code has written nothing there

    @classmethod
    def of(cls, store: Store) -> "Destination":
        return cls(store.folder, store.label, store.root, store.path, store)

    @property
    def folders(self) -> tuple[str, str]:
        return self.folder, os.path.realpath(self.folder)


def current_root(reader: Reader) -> str:
    """The root that Claude Code would use from this shell, as the index spells it."""
    roots = [root.path for root in reader.roots() if not root.remote]
    real = os.path.realpath(default_root())
    return next((r for r in roots if os.path.realpath(r) == real), roots[0] if roots else real)


def loaded_in(reader: Reader, directory: str) -> Destination:
    """The store that a session would load if this shell, with its variables, started it there."""
    root = current_root(reader)
    directory = os.path.realpath(directory)
    folder = settings.memory_folder_in_this_shell(root, directory)
    store = next(iter(reader.stores_in(folder)), None)
    return Destination(
        folder, store.label if store else short_path(directory), root, directory, store
    )


class LoadedFolders:
    """The store folders of many workspaces: cached, and safe from a mount that hangs."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._checkout_of = functools.cache(lambda path: disk.ask(path, checkout_of, path))
        self._users_folder = functools.cache(
            lambda root: disk.ask(root, settings.users_custom_folder, root)
        )

    def of(self, root: str, directory: str) -> str | None:
        """The store folder of a live directory without links. None if the disk cannot say."""
        with contextlib.suppress(OSError):
            if self._disk.risky_mount(directory) or not self._is_plain(directory):
                return self._disk.ask(directory, settings.memory_folder, root, directory)
            return self._users_folder(root) or project_place(root, encode(directory)).folder
        return None

    def _is_plain(self, directory: str) -> bool:
        """Whether it has no settings, and is no part of a repository that lies elsewhere."""
        if os.access(f"{directory}/.claude", os.F_OK):
            return False
        if os.access(f"{directory}/.git", os.F_OK):
            return os.access(f"{directory}/.git/", os.F_OK)
        return self._checkout_of(os.path.dirname(directory)) is None
