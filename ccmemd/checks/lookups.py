"""What the checks may ask of the disk and of other stores. No question can hang or raise."""

import functools
import os
from collections.abc import Callable
from typing import TypeVar

from ..claude import settings
from ..claude.files import ABSENT, as_text, read_regular
from ..claude.repository import worktree_around
from ..claude.settings_file import DIRECTORY_KEY
from ..disk.view import Disk
from ..index.read import Reader, Store, checkups
from ..locations import path_and_parents
from ..notes.incidents import Credential, kept_credentials
from ..projects.lineage import Lineage
from ..projects.loaded import LoadedFolders
from ..projects.occupancy import has_served_another_folder
from ..projects.project import Projects
from .workspace_settings import Layer, layers

Result = TypeVar("Result")


class Lookups:
    """The answers for one round of checks. They are remembered, so each round needs its own."""

    def __init__(
        self,
        reader: Reader,
        more_starts: list[tuple[str, str]] | None = None,
        here: str | None = None,
    ) -> None:
        self.reader = reader
        self.more_starts = more_starts or []  # root and folder, where no session has begun yet
        self._here = here
        self._kept_paths = functools.cache(self._find_kept_paths)

    def checkout_in_use(self, workspace: str) -> str:
        """The workspace, or its linked worktree if the checks were asked for from there."""
        worktree, main = self._worktree_here
        return worktree if worktree and main == workspace else workspace

    @functools.cached_property
    def _worktree_here(self) -> tuple[str | None, str | None]:
        found = self._here and self.ask(self._here, worktree_around, self._here)
        return found or (None, None)

    @functools.cached_property
    def disk(self) -> Disk:
        return Disk()

    @functools.cached_property
    def loaded_folders(self) -> LoadedFolders:
        return LoadedFolders(self.disk)

    @functools.cached_property
    def projects(self) -> Projects:
        return Projects(self.reader)

    @property
    def lineage(self) -> Lineage:
        return self.projects.lineage

    @functools.cached_property
    def kept_credentials(self) -> dict[int, list[Credential]]:
        """By store id, the credentials that only kept versions still hold."""
        by_store: dict[int, list[Credential]] = {}
        for credential in kept_credentials(self.reader):
            by_store.setdefault(credential.store.id, []).append(credential)
        return by_store

    @functools.cached_property
    def linked_folders(self) -> dict[int, str]:
        return checkups.linked_folders(self.reader)

    @functools.cached_property
    def settings_layers(self) -> list[Layer]:
        return layers(self.reader, self.disk, self.more_starts)

    @functools.cached_property
    def custom_folders(self) -> dict[str, Layer]:
        """The real folders that settings name as stores, each with a file that names it."""
        found: dict[str, Layer] = {}
        for layer in self.settings_layers:
            folder = settings.accepted_folder(layer.file.values.get(DIRECTORY_KEY) or "")
            real = self.resolve(folder) if folder and not layer.is_overridden else None
            if real:
                found.setdefault(real, layer)
        return found

    def may_mend(self, store: Store) -> bool:
        """Whether a fix may edit a store. No session loads an orphan, or a relink's old copies."""
        if store.is_orphaned or self.projects.holds_old_copies(store):
            return False
        return not self.has_another_projects_notes(store)

    def has_another_projects_notes(self, store: Store) -> bool:
        """Whether a fix could bring back an earlier project's text as the present one's."""
        from ..notes.left_overs import left_over_files  # a quiet scan is spared it

        lineage = self.projects.lineage
        if has_served_another_folder(self.reader, lineage, store):
            return True
        return bool(left_over_files(self.reader, lineage, store))

    def ask(self, path: str, function: Callable[..., Result], *arguments: object) -> Result | None:
        """Call a function that touches `path`. Returns None if the disk cannot say."""
        try:
            return self.disk.ask(path, function, *arguments)
        except OSError:
            return None

    def text(self, path: str) -> str | None:
        """The text of a regular file, or None if it is a link or cannot be read."""
        content = self.ask(path, read_regular, path)
        return None if content is None else as_text(content)

    def is_missing(self, path: str) -> bool:
        """Whether a path is certainly not there."""
        try:
            self.disk.lstat(self.disk.resolve(path))
        except ABSENT:
            return True
        except (OSError, ValueError):
            pass
        return False

    def is_kept(self, path: str) -> bool:
        """Whether a real path is a note, or a folder of notes, in any store."""
        return any(path in self._kept_paths(folder) for folder in path_and_parents(path))

    def _find_kept_paths(self, folder: str) -> set[str]:
        """The notes of the stores at a real folder, and the folders that they lie in."""
        return {
            path
            for store in checkups.locations(self.reader, folder)
            for file in self.reader.files(store.id)
            if file.is_note
            for path in path_and_parents(os.path.join(folder, file.file))
        }

    def resolve(self, path: str) -> str | None:
        try:
            return self.disk.resolve(path)
        except OSError:
            return None
