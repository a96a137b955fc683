"""Which notes the lines of a MEMORY.md point at, and adding or taking out such a line."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator

from ..locations import absolute
from . import notes
from .notes import Link

_BARE_NAME = re.compile(r"(?<![\w./~+%-])[\w./~+%-]{1,1000}+")
_ENTRY = re.compile(r"\s*+(?:[-*+]\s|\d{1,9}[.)]\s|\||[*_`]*+(?:\[|\S{1,300}\.md\b))")
_LABEL = re.compile(r"\[([^\[\]]*+)\]\([ \t]*+<?\Z")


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


def with_entry(index: str, title: str, file: str, hint: str) -> str:
    """MEMORY.md with one more line, which ends as the others do."""
    title = re.sub(r"[\[\]`<>\\]", "", title).strip() or file
    hint = hint.replace("](", "] (").replace("<!--", "<!-")  # so that it stays mere words
    ending = "\r\n" if "\r\n" in index else "\n"
    gap = "" if index.endswith("\n") or not index.lstrip("\ufeff") else ending
    return f"{index}{gap}- [{title}]({file}) — {hint}{ending}"


def without_entry(index: str, file: str, directory: Directory) -> str:
    """MEMORY.md without a note's lines. A line that serves other notes too loses only the link."""
    mark = "\ufeff" if index.startswith("\ufeff") else ""
    text = index.removeprefix(mark)
    mentions: dict[int, list[tuple[str, Link]]] = {}
    for mention in directory.mentions(text):
        mentions.setdefault(mention[1].line, []).append(mention)
    kept, start, dropped_margin = [], 0, None
    for number, line in enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), 1):
        here, margin = mentions.get(number, []), len(line) - len(line.lstrip(" \t"))
        own = [link for target, link in here if target == file]
        is_entry = bool(own) and len(own) == len(here) and bool(_ENTRY.match(line))
        continues = dropped_margin is not None and margin > dropped_margin and line.strip()
        if is_entry and not continues:
            dropped_margin = margin
        elif not is_entry and (here or not continues):
            dropped_margin = None
            kept.append(_unlinked(line, [(k.start - start, k.end - start) for k in own]))
        start += len(line)
    return mark + "".join(kept)


def _unlinked(line: str, targets: list[tuple[int, int]]) -> str:
    """A link leaves its label behind, so that a sentence still reads."""
    for start, end in reversed(targets):
        before, after = line[:start], line[end:]
        if before.endswith("[["):
            continue  # these may dangle
        opening, closing = _LABEL.search(before[-1000:]), re.match(r"[^)\n]*\)", after)
        if opening and closing:
            label = opening[1].replace(".md", "")
            line = before[: -len(opening[0])] + label + after[closing.end() :]
        else:
            line = before + line[start:end].removesuffix(".md") + after
    return line


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _folded(text: str) -> str:
    return _composed(text).casefold()
