"""One store as the index has it, for the checks to look at."""

import contextlib
import functools
import os

from ..claude import conflicts, loading
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text, is_note_name
from ..index.read import Store
from ..index.read.guards import event_before
from ..notes.clobbers import Drop, drops_in
from ..notes.link_graph import LinkGraph
from ..notes.versions import History, history_of, without_undone_restores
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
        self.takes_index = store.kind.traits.has_memory_index

    def removal(self, file: str, sentence: str = "") -> Remedy:
        return Remedy(sentence, ("note", "remove", file, "--store", self.store.selector))

    @functools.cached_property
    def history(self) -> History:
        reader = self.lookups.reader
        return without_undone_restores(reader, self.store, history_of(reader, self.store))

    def lacks(self, file: str) -> bool:
        """True only if it is certainly not on disk."""
        return self.lookups.is_missing(os.path.join(self.store.notes_folder, file))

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
                if disk.is_link(path := f"{self.store.notes_folder}/{file}"):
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
    def graph(self) -> LinkGraph:
        return LinkGraph(self.digests, self.folders, self.text)

    @property
    def directory(self) -> Directory:
        return self.graph.directory

    @functools.cached_property
    def index_file(self) -> str:
        """MEMORY.md, or where there is none, the note that only its letter case keeps from it."""
        if MEMORY_INDEX in self.digests or not self.takes_index:
            return MEMORY_INDEX
        return next((f for f in self.notes if f.lower() == MEMORY_INDEX.lower()), MEMORY_INDEX)

    @functools.cached_property
    def can_edit_index(self) -> bool:
        text = self.text(self.index_file)
        return self.lacks(self.index_file) if text is None else is_editable(text)

    @functools.cached_property
    def unreached(self) -> list[str]:
        """The notes that nothing leads to, unless that is unknown or has a finding of its own."""
        index = self.index_file
        if not self.takes_index or not self.notes or "\0" in self.index_text:
            return []
        if not self.digests.get(index) and (
            index in self.other_files  # a link
            or index in self.conflict_copies.values()
            or self._stray_text(os.path.dirname(self.store.folder)) is not None
            or not self.lacks(index)  # unreadable
        ):
            return []
        starts = {index, *self.conflict_copies} - {MEMORY_INDEX}
        if files := self.graph.unreached(self.index_text, starts):
            files = self.graph.unreached(self.index_text, starts | self._listed_by_strays())
        is_garbled = "\ufffd" in self.index_text
        return [file for file in files if file.isascii() or not is_garbled]

    @functools.cached_property
    def drops(self) -> list[Drop]:
        """The changes to MEMORY.md that left notes without an entry, newest first."""
        reader, store = self.lookups.reader, self.store
        last = reader.last_event(store.id, MEMORY_INDEX)
        has_past = (
            last and event_before(reader, last) or len(self.lookups.lineage.sources(store)) > 1
        )
        if not has_past or not self.unreached:
            return []
        return drops_in(reader, store, self.history, self.graph, self.unreached)

    def _listed_by_strays(self) -> set[str]:
        """These need no new line, only the misplaced MEMORY.md put right."""
        store = self.store
        folders = (os.path.dirname(store.folder), f"{store.root}/memory", store.root)
        texts = filter(None, map(self._stray_text, folders))
        return {file for text in texts for file, _ in self.directory.mentions(text)}

    def _stray_text(self, folder: str) -> str | None:
        if not self.store.kind.traits.is_left_by_a_move:
            return None
        real = self.lookups.resolve(folder)
        return self.lookups.text(f"{real}/{MEMORY_INDEX}") if real else None


def is_editable(index: str) -> bool:
    """Not one that is no UTF-8, nor one in which a person has yet to choose between two sides."""
    return "\0" not in index and not list(conflicts.marker_lines(index))
