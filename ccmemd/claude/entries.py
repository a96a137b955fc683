"""Which notes the lines of a MEMORY.md point at, and adding or taking out such a line."""

import functools
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator

from ..locations import absolute
from ..text.display import folded
from . import notes
from .notes import Link

_BARE_NAME = re.compile(r"(?<![\w./~+%-])(?:[\w./~+%-]|\\_){1,1000}+")
_ENTRY = re.compile(r"\s*+(?:[-*+]\s|\d{1,9}[.)]\s|\||[*_`]*+(?:\[|\S{1,300}\.md\b))")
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
    """Whatever ends in `.md`, in a link or not."""
    line, position = 1, 0
    for match in _BARE_NAME.finditer(text):
        if (name := match[0].rstrip(".-")).lower().endswith(".md"):
            line, position = line + text.count("\n", position, match.start()), match.start()
            yield Link(notes.unescaped(name), line, position, position + len(name))


def bare_words(text: str) -> set[str]:
    """Whatever could be the name of a file with any extension."""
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
        """A `name` from frontmatter, for `[[name]]`."""
        if name:
            self._names.setdefault(folded(name), file)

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
            by_name = self._names.get(_stem(link.target))
            found.append((by_name or self.locate(f"{link.target}.md", source), link))
        return sorted(((f, link) for f, link in found if f), key=lambda pair: pair[1].start)


def with_entry(index: str, title: str, file: str, hint: str) -> str:
    """MEMORY.md with one more line, which ends as the others do."""
    title = re.sub(r"[\[\]`<>\\]", "", title).strip() or file
    hint = hint.replace("](", "] (").replace("<!--", "<!-")  # so that it stays mere words
    return with_lines(index, f"- [{title}]({as_target(file)}) — {hint}\n")


def with_lines(index: str, lines: str) -> str:
    ending = "\r\n" if "\r\n" in index else "\n"
    gap = "" if index.endswith("\n") or not index.lstrip("\ufeff") else ending
    return index + gap + lines.replace("\n", ending)


def as_target(file: str) -> str:
    """A file's name as a link must spell it."""
    return re.sub(r"""[%#()<>\[\]"`\\:\x00-\x20]""", lambda match: f"%{ord(match[0]):02X}", file)


def without_entry(index: str, file: str, directory: Directory) -> str:
    """MEMORY.md without a note's lines. A line that serves other notes too loses only the link."""
    mark = "\ufeff" if index.startswith("\ufeff") else ""
    text = index.removeprefix(mark)
    own: dict[int, list[Link]] = {}
    others: dict[int, list[tuple[str, Link]]] = {}
    for target, link in directory.mentions(text):
        if target == file:
            own.setdefault(link.line, []).append(link)
        else:
            others.setdefault(link.line, []).append((target, link))
    listed = {target for line in others.keys() - own.keys() for target, _ in others[line]}
    first_links = {link.line: link for link in reversed(notes.links(text))}

    def is_entry(number: int, end: int) -> bool:
        """The note leads the line, and any other there is an aside with a line of its own."""
        lead = first_links.get(number, own[number][0])
        if lead not in own[number] and lead.start < own[number][0].start:
            return False
        hint = _HINT.search(text, lead.end, end)
        label = text.rfind("[", 0, lead.start) if lead is first_links.get(number) else lead.start
        return all(
            target in listed
            and (label < link.start < lead.start or bool(hint and link.start > hint.start()))
            for target, link in others.get(number, ())
        )

    kept: list[str] = []
    dropped_margin: int | None = None
    for number, match in enumerate(re.finditer(r"[^\n]*\n|[^\n]+", text), 1):
        line, margin = match[0], len(match[0]) - len(match[0].lstrip(" \t"))
        continues = dropped_margin is not None and margin > dropped_margin and line.strip()
        if number in own and _ENTRY.match(line) and is_entry(number, match.end()):
            dropped_margin = dropped_margin if continues else margin
        elif number in own or number in others or not continues:
            dropped_margin = None
            kept += _unlinked(text, *match.span(), own.get(number, []))
    return mark + "".join(kept)


def _unlinked(text: str, position: int, end: int, links: list[Link]) -> Iterator[str]:
    """A link leaves its label behind, so that a sentence still reads."""
    pieces: list[tuple[int, int, str]] = []
    for link in links:
        if text.endswith("[[", position, link.start):
            continue  # these may dangle
        opening = _LABEL.search(text, max(position, link.start - 1000), link.start)
        if opening and (closing := _LINK_END.match(text, link.end)):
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
