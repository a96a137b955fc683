"""Which notes the lines of a MEMORY.md point at, and adding or taking out such a line."""

import functools
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator

from ..locations import absolute
from ..text.display import folded
from . import notes
from .files import decode
from .memory_index import MemoryIndex, is_entry, margin_of
from .notes import Link
from .text_file import TextFile

_BARE_NAME = re.compile(r"(?<![\w./~+%-])(?:[\w./~+%-]|\\_){1,1000}+")
_ENDING = re.compile(r"\.[mM][dD]")
_HINT = re.compile(r"\s[—–-]{1,2}\s|[:：]\s")
_LABEL = re.compile(r"\[([^\[\]]*+)\]\([ \t]*+<?\Z")
_LINK_END = re.compile(r"[^)\n]{0,1000}+\)")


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
    """Each word that ends in `.md`, in a link or not."""
    line = 1
    position = 0
    for match in _words_near_an_ending(text):
        name = match[0].rstrip(".-")
        if name.lower().endswith(".md"):
            line += text.count("\n", position, match.start())
            position = match.start()
            yield Link(notes.unescaped(name), line, position, position + len(name))


def _words_near_an_ending(text: str) -> Iterator[re.Match[str]]:
    """The words between the spaces around each `.md`. Looking at every word is ten times slower."""
    end = 0
    while ending := _ENDING.search(text, end):
        start = max(end, text.rfind(" ", end, ending.start()))
        space = text.find(" ", ending.end())
        end = len(text) if space < 0 else space
        yield from _BARE_NAME.finditer(text, start, end)


def bare_words(text: str) -> set[str]:
    """The words that could be the name of a file with any extension."""
    return {word.rstrip(".-") for word in _BARE_NAME.findall(text) if "." in word}


class Directory:
    """A store's notes, by everything that a line may call them."""

    def __init__(self, files: Collection[str], folders: Collection[str]) -> None:
        self._folders = folders
        self._paths = {_composed(file): file for file in files}
        self._files = list(files)

    @functools.cached_property
    def _names(self) -> dict[str, str]:
        by_stem = {_stem(posixpath.basename(file)): file for file in self._files}
        return by_stem | {_stem(file): file for file in self._files}

    def learn_name(self, file: str, name: str | None) -> None:
        """Let `[[name]]` find the note that has this `name` in its frontmatter."""
        if name:
            self._names.setdefault(folded(name), file)

    def knows_name(self, name: str) -> bool:
        return _stem(name) in self._names

    def locate(self, target: str, source: str = "") -> str | None:
        """The note that a link in the note `source` points at."""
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
            by_name = self._names.get(_stem(link.target))
            found.append((by_name or self.locate(f"{link.target}.md", source), link))
        return sorted(((f, link) for f, link in found if f), key=lambda pair: pair[1].start)

    def listed_in(self, text: str, source: str = "") -> set[str]:
        """The notes that a text mentions."""
        return {file for file, _ in self.mentions(text, source)}


def with_entry(index: str, title: str, file: str, hint: str) -> str:
    """MEMORY.md with one more line, which ends as the others do."""
    title = re.sub(r"[\[\]`<>\\]", "", title).strip() or file
    hint = hint.replace("](", "] (").replace("<!--", "<!-")  # so that it stays mere words
    saved = TextFile(index)
    entry = f"- [{title}]({as_target(file)}) — {hint}"
    return decode(saved.rewritten([*range(len(saved.lines)), entry]))


def as_target(file: str) -> str:
    """A file's name as a link must spell it."""
    return re.sub(r"""[%#()<>\[\]"`\\:\x00-\x20]""", lambda match: f"%{ord(match[0]):02X}", file)


def without_entries(text: str, files: Collection[str], directory: Directory) -> str:
    """MEMORY.md without these notes' lines. A line that serves others too loses only the link."""
    index = MemoryIndex(text)
    removal = _Removal(index, set(files), directory)
    kept: list[int | str] = []
    dropped_margin: int | None = None  # of the entry that is being dropped
    next_start = 0
    for position, line in enumerate(index.lines):
        number = position + 1
        start = next_start
        end = start + len(line)
        next_start = index.body.find("\n", end) + 1
        margin = margin_of(line)
        continues = dropped_margin is not None and margin > dropped_margin and line.strip()
        if is_entry(line) and removal.takes_the_line(number, end):
            dropped_margin = dropped_margin if continues else margin
        elif number in removal.going:
            dropped_margin = None
            shorter = "".join(_unlinked(index.body, start, end, removal.going[number]))
            kept.append(position if shorter == line else shorter)
        elif number in removal.staying or not continues:
            dropped_margin = None
            kept.append(position)
    return decode(index.rewritten(kept))


class _Removal:
    """The mentions of the notes that go and of those that stay, each by the number of its line."""

    def __init__(self, index: MemoryIndex, files: set[str], directory: Directory) -> None:
        self._text = index.body
        self._first_links = {link.line: link for link in reversed(index.links)}
        self.going: dict[int, list[Link]] = {}
        self.staying: dict[int, list[tuple[str, Link]]] = {}
        for file, link in directory.mentions(index.body):
            if file in files:
                self.going.setdefault(link.line, []).append(link)
            else:
                self.staying.setdefault(link.line, []).append((file, link))
        untouched = self.staying.keys() - self.going.keys()
        self._listed = {file for number in untouched for file, _ in self.staying[number]}

    def takes_the_line(self, number: int, end: int) -> bool:
        """Whether a note that goes leads a line, and any other is an aside with its own line."""
        going = self.going.get(number)
        if not going:
            return False
        first_link = self._first_links.get(number)
        lead = first_link or going[0]
        if lead not in going and lead.start < going[0].start:
            return False
        hint = _HINT.search(self._text, lead.end, end)
        label = self._text.rfind("[", 0, lead.start) if first_link else lead.start
        return all(
            file in self._listed
            and (label < link.start < lead.start or bool(hint and link.start > hint.start()))
            for file, link in self.staying.get(number, ())
        )


def _unlinked(text: str, position: int, end: int, links: list[Link]) -> Iterator[str]:
    """The pieces of a line in which each of these links has given way to its label."""
    pieces: list[tuple[int, int, str]] = []
    for link in links:
        if text.endswith("[[", position, link.start):
            continue  # these may dangle
        opening = _LABEL.search(text, max(position, link.start - 1000), link.start)
        closing = _LINK_END.match(text, link.end)
        if opening and closing:
            pieces.append((opening.start(), closing.end(), opening[1].replace(".md", "")))
        else:
            pieces.append((link.start, link.end, text[link.start : link.end].removesuffix(".md")))
    for start, stop, words in sorted(pieces):
        if start >= position:  # else it is the note's name inside a label
            yield text[position:start] + words
            position = stop
    yield text[position:end]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _stem(file: str) -> str:
    return folded(file).removesuffix(".md")
