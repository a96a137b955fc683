"""The ways one note names another, and changing them when that one gets a new name."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..claude import notes
from ..claude.entries import Directory, bare_names
from ..claude.files import MEMORY_INDEX, decode, encode
from ..index.read import Store
from .link_graph import LinkGraph

SUFFIX = "-merged"
_LONGEST_NAME = 255  # bytes
_SUFFIXED = re.compile(rf"{SUFFIX}(?:-[0-9]+)?(?=(?:\.md)?\Z)", re.IGNORECASE)


class Reference(NamedTuple):
    start: int
    end: int
    target: str  # a path, from the note's own folder; for `[[x]]`, x
    is_wiki: bool = False


def is_index(file: str) -> bool:
    return posixpath.basename(file) == MEMORY_INDEX


def suffixed(file: str, number: int) -> str:
    """The name for a note whose own is taken. A long one is shortened, so that it still fits."""
    folder, name = posixpath.split(file)
    suffix = f"{SUFFIX}-{number}" if number > 1 else SUFFIX
    ending = suffix + name[-3:]
    stem = name[:-3]
    while len(encode(stem + ending)) > _LONGEST_NAME:
        stem = stem[:-1]
    return posixpath.join(folder, stem + ending)


def wiki_names(file: str, content: bytes) -> set[str]:
    """What `[[x]]` may call a note, in lower case."""
    name = notes.parse(decode(content)).name
    return {one.casefold() for one in (name, file[:-3], posixpath.basename(file)[:-3]) if one}


def _references(file: str, text: str) -> list[Reference]:
    """A text's references in order. In MEMORY.md, a bare name on a line with no link is one."""
    links = notes.links(text)
    wiki = notes.wiki_links(text)
    linked = {link.line for link in (*links, *wiki)}
    if is_index(file):
        links += [name for name in bare_names(text) if name.line not in linked]
    found = [Reference(link.start, link.end, link.target) for link in links]
    for link in wiki:
        end = link.start + len(text[link.start : link.end].rstrip())
        found.append(Reference(link.start, end, link.target.removesuffix(".md"), is_wiki=True))
    apart: list[Reference] = []
    for one in sorted(found):
        if not apart or one.start >= apart[-1].end:
            apart.append(one)
    return apart


def rewritten(
    file: str,
    content: bytes,
    directory: Directory,
    files: Mapping[str, str],
    wiki: Mapping[str, str],
) -> bytes:
    """A note whose references follow renamed notes. `files` and `wiki` give new names by old."""
    if not files:
        return content
    text = decode(content)
    pieces = []
    position = 0
    for start, end, target, is_wiki in _references(file, text):
        written = text[start:end]
        is_file = written.lower().endswith(".md")
        if is_wiki:
            written = wiki.get(target.casefold(), written)
        elif is_file:
            old = directory.locate(target, file)
            if old and old in files:
                written = _respelled(written, old, files[old])
        pieces += [text[position:start], written]
        position = end
    return encode("".join(pieces) + text[position:])


def _respelled(written: str, old: str, new: str) -> str:
    """A link to a note's new name. If it can, it keeps its own way of escaping."""
    if new.startswith(old[:-3]):
        return written[:-3] + new[len(old) - 3 :]
    name = re.sub(r"[%#()<> ]", lambda match: f"%{ord(match[0]):02X}", posixpath.basename(new))
    return posixpath.join(posixpath.dirname(written), name)


def lines_naming(index: bytes, store: Store, files: Mapping[str, bytes]) -> dict[str, set[int]]:
    """For each of these notes that a MEMORY.md names, the lines that do."""
    graph = LinkGraph(files, (store.folder, store.notes_folder), lambda file: decode(files[file]))
    found: dict[str, set[int]] = {}
    for file, link in graph.mentions(decode(index)):
        found.setdefault(file, set()).add(link.line)
    return found


def is_copy(file: str, original: bytes, other: bytes) -> bool:
    """Whether two texts are the same, or the same but for links that a merge rewrote."""
    if original == other or SUFFIX.encode() not in other:
        return original == other
    prose, targets = _split(file, original)
    other_prose, other_targets = _split(file, other)
    if prose != other_prose:
        return False
    return all(
        new == old or _is_suffixed_form(new, old, is_wiki)
        for (old, _), (new, is_wiki) in zip(targets, other_targets, strict=True)
    )


def _is_suffixed_form(new: str, old: str, is_wiki: bool) -> bool:
    """Whether a merge could have turned the link target `old` into `new`."""
    if not _SUFFIXED.search(new):
        return False
    plain = _SUFFIXED.sub("", new)
    was_shortened = len(encode(old)) > _LONGEST_NAME - 20 and old[:40] == plain[:40]
    return is_wiki or plain == old or was_shortened


def without_suffixes(content: bytes) -> bytes:
    return re.sub(rf"{SUFFIX}(?:-[0-9]+)?".encode(), b"", content)


def _split(file: str, content: bytes) -> tuple[list[str], list[tuple[str, bool]]]:
    """The text between a note's references, and each target with whether it is a `[[x]]`."""
    text = decode(content)
    prose = []
    targets = []
    position = 0
    for one in _references(file, text):
        prose.append(text[position : one.start])
        targets.append((text[one.start : one.end], one.is_wiki))
        position = one.end
    return [*prose, text[position:]], targets
