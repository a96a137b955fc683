"""Which notes a store's texts lead to."""

import functools
from collections.abc import Callable, Collection

from ..claude import entries, notes
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX
from ..claude.notes import Link


class LinkGraph:
    """`text_of` gives a note's text, or None. Texts are read as they are wanted, and not kept."""

    def __init__(
        self, files: Collection[str], folders: Collection[str], text_of: Callable[[str], str | None]
    ) -> None:
        self.notes = [file for file in files if file != MEMORY_INDEX]
        self.folders = folders
        self.text_of = text_of
        self._files = files

    @functools.cached_property
    def directory(self) -> Directory:
        """Resolves links by file name; `named_directory` also resolves [[name]] links."""
        return Directory(self._files, self.folders)

    @functools.cached_property
    def named_directory(self) -> Directory:
        """Knows each note's `name` too, for which it opens them all."""
        directory = Directory(self._files, self.folders)
        for file in self.notes:
            directory.learn_name(file, notes.parse(self.text_of(file) or "").name)
        return directory

    def directory_for(self, text: str) -> Directory:
        return self.named_directory if "[[" in text else self.directory

    def mentions(self, text: str, source: str = "") -> list[tuple[str, Link]]:
        found = self.directory_for(text).mentions(text, source)
        return [(file, link) for file, link in found if file != MEMORY_INDEX]

    def listed_in(self, text: str, source: str = "") -> set[str]:
        return {file for file, _ in self.mentions(text, source)}

    def unreached(self, index: str, also_from: Collection[str] = ()) -> list[str]:
        """The notes that a MEMORY.md does not lead to, not even through a topic's own index."""
        left, pending = set(self.notes).difference(also_from), [MEMORY_INDEX, *also_from]
        while pending and left:
            source = pending.pop()
            text = index if source == MEMORY_INDEX else self.text_of(source) or ""
            found = self.listed_in(text, source) & left
            if found != left:  # a link to a folder leads to the notes in it
                paths = {entries.inside(x.target, self.folders, source) for x in notes.links(text)}
                found.update(file for file in left if file.rpartition("/")[0] in paths)
            pending += found
            left -= found
        return [file for file in self.notes if file in left]
