"""One store as the index has it, for the checks to look at."""

import functools

from ..claude import loading, notes
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text
from ..claude.places import LOG_KINDS
from ..index.records import Store
from .surroundings import Surroundings


class Subject:
    """Texts are read as they are wanted and not kept, so that a large store takes little memory."""

    def __init__(self, store: Store, around: Surroundings) -> None:
        self.store = store
        self.around = around
        query = "SELECT file, digest, mtime_ns FROM v_files WHERE store_id = ? AND is_note"
        rows = sorted(around.reader.rows(query, store.id))
        self.digests: dict[str, str | None] = {file: digest for file, digest, _ in rows}
        self.mtimes: dict[str, int] = {file: mtime_ns for file, _, mtime_ns in rows}
        self.notes = [file for file in self.digests if file != MEMORY_INDEX]
        self.folders = (store.folder, store.real_folder or store.folder)
        self.takes_index = store.kind not in LOG_KINDS

    def text(self, file: str) -> str | None:
        """None if there is no such note, or no copy of it is kept."""
        content = self.around.reader.content(self.digests.get(file))
        return None if content is None else as_text(content)

    @functools.cached_property
    def index_text(self) -> str:
        return self.takes_index and self.text(MEMORY_INDEX) or ""

    @functools.cached_property
    def loaded(self) -> loading.Loaded:
        return loading.load(self.index_text)

    @functools.cached_property
    def directory(self) -> Directory:
        """Knows files only; see `named_directory`."""
        return Directory(self.digests, self.folders)

    @functools.cached_property
    def named_directory(self) -> Directory:
        """Knows each note's `name` too, for which it opens them all."""
        directory = Directory(self.digests, self.folders)
        for file in self.notes:
            directory.learn_name(file, notes.parse(self.text(file) or "").name)
        return directory
