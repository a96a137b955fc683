"""Which notes the lines of a MEMORY.md point at, and adding or taking out such a line."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator

from ..locations import absolute
from . import notes
from .notes import Link

_BARE_NAME = re.compile(r"(?<![\w./~+%-])[\w./~+%-]{1,1000}+")


def inside(target: str, folders: Collection[str], source: str = "") -> str | None:
    """A link in the note `source` as a path in the store, which lies at any of `folders`."""
    if target.startswith(("/", "~/")):
        paths = [absolute(target)]
    else:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        if target != ".." and not target.startswith("../"):
            return target
        paths = [posixpath.normpath(f"{folder}/{target}") for folder in folders]
    within = (p[len(f) + 1 :] for p in paths for f in folders if p.startswith(f"{f}/"))
    return next(within, None)


def bare_names(text: str) -> Iterator[Link]:
    """Whatever ends in `.md`, in a link or not."""
    line, position = 1, 0
    for match in _BARE_NAME.finditer(text):
        if (name := match[0].rstrip(".-")).lower().endswith(".md"):
            line, position = line + text.count("\n", position, match.start()), match.start()
            yield Link(name, line, position, position + len(name))


class Directory:
    """A store's notes, by everything that a line may call them."""

    def __init__(self, files: Collection[str], folders: Collection[str]) -> None:
        self._folders = folders
        self._paths = {_composed(file): file for file in files}
        self._names = {_folded(posixpath.basename(file)[:-3]): file for file in files}
        self._names |= {_folded(file[:-3]): file for file in files}

    def learn_name(self, file: str, name: str | None) -> None:
        """A `name` from frontmatter, for `[[name]]`."""
        if name:
            self._names.setdefault(_folded(name), file)

    def locate(self, target: str, source: str = "") -> str | None:
        path = _composed(inside(target, self._folders, source) or "")
        # Some indexes spell their links from the folder above the store.
        return self._paths.get(path) or self._paths.get(path.removeprefix("memory/"))

    def mentions(self, text: str, source: str = "") -> list[tuple[str, Link]]:
        """Each note that a link, a bare file name or a `[[name]]` points at, in order."""
        links = notes.links(text)
        covered = {position for link in links for position in range(link.start, link.end)}
        links += [name for name in bare_names(text) if name.start not in covered]
        found = [(self.locate(link.target, source), link) for link in links]
        for link in notes.wiki_links(text):
            found.append((self._names.get(_folded(link.target).removesuffix(".md")), link))
        return sorted(((f, link) for f, link in found if f), key=lambda pair: pair[1].start)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _folded(text: str) -> str:
    return _composed(text).casefold()
