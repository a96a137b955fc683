"""Which notes a store's texts lead to."""

import functools
import re
from collections.abc import Callable, Collection

from ..claude import entries, notes
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX
from ..claude.notes import Link

# A name of several words in backticks. One word alone is more likely a command than a note.
_STEM_IN_CODE = re.compile(r"`([^\W_]++(?:[-_.][^\W_]++)++)`")


class LinkGraph:
    """The links between a store's notes. `text_of` is asked for each text when it is wanted."""

    def __init__(
        self, files: Collection[str], folders: Collection[str], text_of: Callable[[str], str | None]
    ) -> None:
        self.notes = [file for file in files if file != MEMORY_INDEX]
        self.folders = folders
        self.text_of = text_of
        self._files = files

    @functools.cached_property
    def directory(self) -> Directory:
        """The notes by their files alone."""
        return Directory(self._files, self.folders)

    @functools.cached_property
    def named_directory(self) -> Directory:
        """The notes by their `name` too, for which every one is opened."""
        directory = Directory(self._files, self.folders)
        for file in self.notes:
            directory.learn_name(file, notes.parse(self.text_of(file) or "").name)
        return directory

    def directory_for(self, text: str) -> Directory:
        """The directory that can follow a text's links. Most `[[names]]` are those of files."""
        if all(self.directory.knows_name(link.target) for link in notes.wiki_links(text)):
            return self.directory
        return self.named_directory

    def mentions(self, text: str, source: str = "") -> list[tuple[str, Link]]:
        found = self.directory_for(text).mentions(text, source)
        return [(file, link) for file, link in found if file != MEMORY_INDEX]

    def listed_in(self, text: str, source: str = "") -> set[str]:
        return {file for file, _ in self.mentions(text, source)}

    def unreached(self, index: str, also_from: Collection[str] = ()) -> list[str]:
        """The notes that a MEMORY.md does not lead to, not even through a topic's own index."""
        left = set(self.notes).difference(also_from)
        pending = [MEMORY_INDEX, *also_from]
        by_folder: dict[str | None, list[str]] = {}
        for file in left:
            by_folder.setdefault(file.rpartition("/")[0], []).append(file)
        while pending and left:
            source = pending.pop()
            text = index if source == MEMORY_INDEX else self.text_of(source) or ""
            found = self.listed_in(text, source) & left
            found |= left.intersection(f"{stem}.md" for stem in _STEM_IN_CODE.findall(text))
            if found != left:  # a link to a folder leads to the notes in it
                for link in notes.links(text):
                    folder = entries.inside(link.target, self.folders, source)
                    found |= left.intersection(by_folder.pop(folder, ()))
            pending += found
            left -= found
        return [file for file in self.notes if file in left]
