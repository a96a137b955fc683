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
    ending = f"{SUFFIX}{f'-{number}' if number > 1 else ''}{name[-3:]}"
    stem = name[:-3]
    while len(encode(stem + ending)) > _LONGEST_NAME:
        stem = stem[:-1]
    return posixpath.join(folder, stem + ending)


def wiki_names(file: str, content: bytes) -> set[str]:
    """What `[[x]]` may call a note, in lower case."""
    name = notes.parse(decode(content)).name
    return {one.casefold() for one in (name, file[:-3], posixpath.basename(file)[:-3]) if one}


def _references(file: str, text: str) -> list[Reference]:
    """In order. In MEMORY.md a bare file name counts too, on a line that has no link."""
    links = notes.links(text)
    wiki = notes.wiki_links(text)
    linked = {link.line for link in (*links, *wiki)}
    links += [name for name in bare_names(text) if name.line not in linked] * is_index(file)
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
    """`files` and `wiki` give new names by old."""
    if not files:
        return content
    text, pieces, position = decode(content), [], 0
    for start, end, target, is_wiki in _references(file, text):
        written = text[start:end]
        is_file = written.lower().endswith(".md")
        if is_wiki:
            written = wiki.get(target.casefold(), written)
        elif (old := directory.locate(target, file) or "") in files and is_file:
            written = _respelled(written, old, files[old])
        pieces += [text[position:start], written]
        position = end
    return encode("".join(pieces) + text[position:])


def _respelled(written: str, old: str, new: str) -> str:
    """Where it can, this touches only the ending, so the link keeps its own way of escaping."""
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
    """The same, or the same but for links that an earlier merge rewrote."""
    if original == other or SUFFIX.encode() not in other:
        return original == other
    (prose, targets), (other_prose, other_targets) = _split(file, original), _split(file, other)
    return prose == other_prose and all(
        new == old or _SUFFIXED.search(new) and (is_wiki or _is_stem_of(new, old))
        for (old, _), (new, is_wiki) in zip(targets, other_targets, strict=True)
    )


def _is_stem_of(new: str, old: str) -> bool:
    plain = _SUFFIXED.sub("", new)
    return plain == old or len(encode(old)) > _LONGEST_NAME - 20 and old[:40] == plain[:40]


def without_suffixes(content: bytes) -> bytes:
    return re.sub(rf"{SUFFIX}(?:-[0-9]+)?".encode(), b"", content)


def _split(file: str, content: bytes) -> tuple[list[str], list[tuple[str, bool]]]:
    text, prose, targets, position = decode(content), [], [], 0
    for one in _references(file, text):
        prose.append(text[position : one.start])
        targets.append((text[one.start : one.end], one.is_wiki))
        position = one.end
    return [*prose, text[position:]], targets
