"""One store as the index has it, for the checks to look at."""

import contextlib
import functools
import os
from typing import NamedTuple

from ..claude import conflict_signs, entries, loading, notes
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text, is_archived, is_hidden, is_note_name
from ..index.read import Store
from ..index.read.deletions import departures
from ..index.read.incident_state import event_before
from ..locations import path_and_parents
from ..notes.clobbers import Drop, dropped_on_purpose, drops_in
from ..notes.link_graph import LinkGraph
from ..notes.overflow import is_overflow_name, is_overflow_note
from ..notes.versions import History, history_of, without_undone_restores
from ..text.remedy import Remedy
from .dismissed import is_dismissed
from .lookups import Lookups


class DeadLink(NamedTuple):
    """An entry that points at a note which is not there."""

    file: str
    line: int
    source: str  # MEMORY.md, or a note that took its older entries


class CheckedStore:
    """A store's notes and what follows from them. Texts are not kept, to spare memory."""

    def __init__(self, store: Store, lookups: Lookups) -> None:
        self.store = store
        self.lookups = lookups
        files = sorted(lookups.reader.files(store.id), key=lambda file: file.file)
        if store.is_excluded:  # none of its notes is read, so nothing can be said of them
            files = []
        own = [file for file in files if file.is_note]
        self.digests = {note.file: note.digest for note in own}
        self.mtimes = {note.file: note.mtime_ns for note in own}
        self.sizes = {note.file: note.size for note in own}
        self.other_files = [file.file for file in files if not file.is_note]
        self.folders = (store.folder, store.notes_folder)
        self.takes_index = store.kind.traits.has_memory_index
        # Set when two states of a store are compared: the notes that differ, each with its other
        # text. A check may then leave out what it would find in both.
        self.differences: dict[str, str] | None = None
        # The checks of one note ask for it in turn.
        self._kept_content = functools.lru_cache(maxsize=1)(lookups.reader.content)

    @functools.cached_property
    def notes(self) -> list[str]:
        """The notes, not counting MEMORY.md."""
        return [file for file in self.digests if file != MEMORY_INDEX]

    @property
    def files_to_check(self) -> list[str]:
        """The notes and MEMORY.md, or in a comparison those that differ."""
        differences = self.differences
        return [file for file in self.digests if differences is None or file in differences]

    def removal(self, file: str, sentence: str = "") -> Remedy:
        return Remedy(sentence, ("note", "remove", file, "--store", self.store.selector))

    def has_dismissed(self, code: str, file: str, cause: str) -> bool:
        """For a rule whose one fix mends several problems, and must pass over the dismissed."""
        return is_dismissed(self.lookups.reader, self.store, code, file, cause)

    @functools.cached_property
    def history(self) -> History:
        reader = self.lookups.reader
        return without_undone_restores(reader, self.store, history_of(reader, self.store))

    def lacks(self, file: str) -> bool:
        """Whether a file is certainly not on disk."""
        return self.lookups.is_missing(os.path.join(self.store.notes_folder, file))

    def content(self, file: str) -> bytes | None:
        return self._kept_content(self.digests.get(file))

    def text(self, file: str) -> str | None:
        """A note's text, or None if there is no such note or no copy of it is kept."""
        content = self.content(file)
        return None if content is None else as_text(content)

    @functools.cached_property
    def index_text(self) -> str:
        return (self.text(MEMORY_INDEX) or "") if self.takes_index else ""

    @functools.cached_property
    def conflict_copies(self) -> dict[str, str]:
        """The copies that a sync tool or a merge left, each with the note that it is a copy of."""
        found = {}
        for file in [*self.notes, *self.other_files]:
            copy = conflict_signs.copy_of(file)
            if not copy or not is_note_name(copy.original):
                continue
            if copy.is_certain or (copy.original in self.digests and file not in self.listed):
                found[file] = copy.original
        return found

    @functools.cached_property
    def listed(self) -> set[str]:
        """The notes that MEMORY.md itself points at."""
        return self.directory.listed_in(self.index_text)

    @functools.cached_property
    def symlinks(self) -> dict[str, str]:
        """The symbolic links in the store, each with the real path that it leads to."""
        found = {}
        for file in self.other_files:
            path = f"{self.store.notes_folder}/{file}"
            with contextlib.suppress(OSError):
                if self.lookups.disk.is_link(path):
                    found[file] = self.lookups.disk.resolve(path)
        return found

    @functools.cached_property
    def broken_symlinks(self) -> dict[str, str]:
        """The links that lead nowhere, not counting hidden ones such as an editor's lock."""
        return {
            file: target
            for file, target in self.symlinks.items()
            if not is_hidden(file) and self.lookups.is_missing(target)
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
        """MEMORY.md, or where there is none, a note that has its name in other letter case."""
        if MEMORY_INDEX in self.digests or not self.takes_index:
            return MEMORY_INDEX
        misnamed = (file for file in self.notes if file.lower() == MEMORY_INDEX.lower())
        return next(misnamed, MEMORY_INDEX)

    @functools.cached_property
    def can_edit_index(self) -> bool:
        if not self.lookups.may_mend(self.store):
            return False
        text = self.text(self.index_file)
        return self.lacks(self.index_file) if text is None else is_editable(text)

    @functools.cached_property
    def entry_lists(self) -> dict[str, str]:
        """The texts of MEMORY.md and of the notes that took its older entries, by file."""
        if not self.index_text:
            return {}
        older = {file: self.text(file) or "" for file in filter(is_overflow_name, self.notes)}
        ours = {file: text for file, text in older.items() if is_overflow_note(file, text)}
        return {MEMORY_INDEX: self.index_text} | ours

    @functools.cached_property
    def dead_links(self) -> list[DeadLink]:
        """The entries of missing notes, unless another finding explains them."""
        if not self.entry_lists:
            return []
        departed = departures(self.lookups.reader, self.store.id)
        originals = set(self.conflict_copies.values())
        suspects = []
        for source, text in self.entry_lists.items():
            links = notes.links(text)
            if departed:
                # A bare name may be any project's file, unless it was a note of this store.
                links += [one for one in entries.bare_names(text) if one.target in departed]
            for link in links:
                if link.target in self.digests or self.directory.locate(link.target):
                    continue
                file = entries.inside(link.target, self.folders)
                if file and is_note_name(file) and "\ufffd" not in file and file not in originals:
                    suspects.append(DeadLink(file, link.line, source))
        return [
            link
            for link in dict.fromkeys(suspects)
            if self._is_nowhere(link.file, was_a_note=link.file in departed)
        ]

    @functools.cached_property
    def unreached(self) -> list[str]:
        """The notes that nothing leads to, unless that is unknown, meant, or another finding."""
        if not self.takes_index or not self.notes or self._is_index_unknown():
            return []
        archived = filter(is_archived, self.notes)
        starts = {self.index_file, *self.conflict_copies, *archived} - {MEMORY_INDEX}
        files = self.graph.unreached(self.index_text, starts)
        listed_by_strays = self._listed_by_strays() if files else set()
        if listed_by_strays:
            files = self.graph.unreached(self.index_text, starts | listed_by_strays)
        is_garbled = "\ufffd" in self.index_text
        return [file for file in files if file.isascii() or not is_garbled]

    @functools.cached_property
    def drops(self) -> list[Drop]:
        """The changes to MEMORY.md that left notes without an entry, newest first."""
        reader = self.lookups.reader
        last = reader.last_event(self.store.id, MEMORY_INDEX)
        has_changed = last and event_before(reader, last)
        has_past = has_changed or len(self.lookups.lineage.sources(self.store)) > 1
        if not has_past or not self.unreached:
            return []
        unexplained = set(self.unreached) - self.dropped_on_purpose
        return drops_in(reader, self.store, self.history, self.graph, unexplained)

    @functools.cached_property
    def dropped_on_purpose(self) -> set[str]:
        """The unreached notes whose entries a session took out after the hook had warned it."""
        if not self.unreached:
            return set()
        return dropped_on_purpose(self.lookups.reader, self.store, self.unreached)

    def _is_nowhere(self, file: str, *, was_a_note: bool) -> bool:
        """Whether a file is neither in the store's folder nor in the workspace.

        The disk is asked, since the index knows nothing behind a link or in a team store.
        """
        if any(path[1:] in self.broken_symlinks for path in path_and_parents(f"/{file}")):
            return False
        workspace = None if was_a_note else self.store.path or self.store.moved_to
        folders = filter(None, (self.store.notes_folder, workspace))
        return all(self.lookups.is_missing(os.path.join(folder, file)) for folder in folders)

    def _is_index_unknown(self) -> bool:
        """Whether there is something in the place of MEMORY.md whose lines cannot be read."""
        index = self.index_file
        if self.digests.get(index):
            return "\0" in self.index_text
        return (
            index in self.other_files  # a link
            or index in self.conflict_copies.values()
            or self._stray_text(os.path.dirname(self.store.folder)) is not None
            or not self.lacks(index)  # unreadable
        )

    def _listed_by_strays(self) -> set[str]:
        """The notes that a misplaced MEMORY.md lists. They need only that file put right."""
        store = self.store
        folders = (os.path.dirname(store.folder), f"{store.root}/memory", store.root)
        texts = filter(None, map(self._stray_text, folders))
        return {file for text in texts for file in self.directory.listed_in(text)}

    def _stray_text(self, folder: str) -> str | None:
        if not self.store.kind.traits.is_left_by_a_move:
            return None
        real = self.lookups.resolve(folder)
        return self.lookups.text(f"{real}/{MEMORY_INDEX}") if real else None


def is_editable(index: str) -> bool:
    """Whether a MEMORY.md is UTF-8, and has no conflict that a person has yet to settle."""
    return "\0" not in index and not list(conflict_signs.marker_lines(index))
