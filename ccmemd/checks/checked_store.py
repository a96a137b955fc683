"""One store as the index has it, for the checks to look at."""

import contextlib
import functools
import stat

from ..claude import conflicts, loading, notes
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text, is_note_name
from ..claude.places import LOG_KINDS
from ..index.read import Event, Store
from ..text.remedy import Remedy
from .lookups import Lookups


class CheckedStore:
    """Texts are read as they are wanted and not kept, so that a large store takes little memory."""

    def __init__(self, store: Store, lookups: Lookups) -> None:
        self.store = store
        self.lookups = lookups
        files = sorted(lookups.reader.files(store.id), key=lambda file: file.file)
        own = [file for file in files if file.is_note]
        self.digests = {note.file: note.digest for note in own}
        self.mtimes = {note.file: note.mtime_ns for note in own}
        self.sizes = {note.file: note.size for note in own}
        self.other_files = [file.file for file in files if not file.is_note]
        self.notes = [file for file in self.digests if file != MEMORY_INDEX]
        self.folders = (store.folder, store.notes_folder)
        self.takes_index = store.kind not in LOG_KINDS

    def removal(self, file: str, sentence: str = "") -> Remedy:
        return Remedy(sentence, ("note", "remove", file, "--store", self.store.selector))

    @functools.cached_property
    def events(self) -> list[Event]:
        return self.lookups.reader.events(self.store.id)

    def content(self, file: str) -> bytes | None:
        return self.lookups.reader.content(self.digests.get(file))

    def text(self, file: str) -> str | None:
        """None if there is no such note, or no copy of it is kept."""
        content = self.content(file)
        return None if content is None else as_text(content)

    @functools.cached_property
    def index_text(self) -> str:
        return self.takes_index and self.text(MEMORY_INDEX) or ""

    @functools.cached_property
    def conflict_copies(self) -> dict[str, str]:
        """Each with the note of which it is a copy."""
        found = {}
        for file in [*self.notes, *self.other_files]:
            copy = conflicts.copy_of(file)
            if not copy or not is_note_name(copy.original):
                continue
            if copy.is_certain or (copy.original in self.digests and file not in self.listed):
                found[file] = copy.original
        return found

    @functools.cached_property
    def listed(self) -> set[str]:
        """The notes that MEMORY.md itself points at."""
        return {file for file, _ in self.directory.mentions(self.index_text)}

    @functools.cached_property
    def symlinks(self) -> dict[str, str]:
        """Each with the real path that it leads to."""
        found, disk = {}, self.lookups.disk
        for file in self.other_files:
            with contextlib.suppress(OSError):
                if stat.S_ISLNK(disk.lstat(path := f"{self.store.notes_folder}/{file}").st_mode):
                    found[file] = disk.resolve(path)
        return found

    @functools.cached_property
    def broken_symlinks(self) -> dict[str, str]:
        """Without hidden ones, such as an editor's lock, which lead nowhere on purpose."""
        return {
            file: target
            for file, target in self.symlinks.items()
            if is_note_name(f"{file}/any.md") and self.lookups.is_missing(target)
        }

    @functools.cached_property
    def loaded(self) -> loading.Loaded:
        return loading.load(self.index_text)

    @functools.cached_property
    def directory(self) -> Directory:
        """Resolves links by file name; `named_directory` also resolves [[name]] links."""
        return Directory(self.digests, self.folders)

    @functools.cached_property
    def named_directory(self) -> Directory:
        """Knows each note's `name` too, for which it opens them all."""
        directory = Directory(self.digests, self.folders)
        for file in self.notes:
            directory.learn_name(file, notes.parse(self.text(file) or "").name)
        return directory
