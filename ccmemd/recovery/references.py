"""The ways one note names another, and changing them when that one gets a new name."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..claude import notes
from ..claude.files import MEMORY_INDEX

SUFFIX = "-merged"
_SUFFIXED = re.compile(rf"{SUFFIX}(?:-[0-9]+)?(?=(?:\.md)?\Z)", re.IGNORECASE)
_WORD = re.compile(r"[\w./-]+")


class Reference(NamedTuple):
    start: int
    end: int
    line: int
    target: str  # a path inside the store; for `[[x]]`, x
    is_wiki: bool = False


def decode(content: bytes) -> str:
    """Text that `encode` turns back into the same bytes."""
    return content.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_index(file: str) -> bool:
    return posixpath.basename(file) == MEMORY_INDEX


def wiki_names(file: str, content: bytes) -> set[str]:
    """What `[[x]]` may call a note."""
    name = notes.parse(decode(content)).name
    return set(filter(None, [name, file[:-3], posixpath.basename(file)[:-3]]))


def references(file: str, text: str) -> list[Reference]:
    """In order. In MEMORY.md a bare file name counts too, on a line that has no link."""

    def inside(target: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(file), target))

    found = [Reference(k.start, k.end, k.line, inside(k.target)) for k in notes.links(text)]
    for link in notes.wiki_links(text):
        end = link.start + len(text[link.start : link.end].rstrip())
        target = link.target.removesuffix(".md")
        found.append(Reference(link.start, end, link.line, target, is_wiki=True))
    linked, position = {one.line for one in found}, 0
    for number, line in enumerate(text.split("\n") if is_index(file) else (), 1):
        for word in () if number in linked else _WORD.finditer(line):
            if (name := word[0].rstrip(".")).lower().endswith(".md"):
                start = position + word.start()
                found.append(Reference(start, start + len(name), number, inside(name)))
        position += len(line) + 1
    apart: list[Reference] = []
    for one in sorted(found):
        if not apart or one.start >= apart[-1].end:
            apart.append(one)
    return apart


def rewritten(
    file: str, content: bytes, files: Mapping[str, str], wiki: Mapping[str, str]
) -> bytes:
    """`files` and `wiki` give new names by old, which for files differ only by a suffix."""
    if not files:
        return content
    text, pieces, position = decode(content), [], 0
    for start, end, _, target, is_wiki in references(file, text):
        written = text[start:end]
        if is_wiki and target in wiki:
            written = wiki[target]
        elif not is_wiki and target in files and written.lower().endswith(".md"):
            # Only the ending is touched, so the link keeps its own way of escaping.
            written = written[:-3] + files[target][len(target) - 3 :]
        pieces += [text[position:start], written]
        position = end
    return encode("".join(pieces) + text[position:])


def is_copy(file: str, original: bytes, other: bytes) -> bool:
    """The same, or the same but for links that an earlier merge rewrote."""
    if original == other or SUFFIX.encode() not in other:
        return original == other
    (prose, targets), (other_prose, other_targets) = _split(file, original), _split(file, other)
    return prose == other_prose and all(
        new == old or _SUFFIXED.search(new) and (is_wiki or _SUFFIXED.sub("", new) == old)
        for (old, _), (new, is_wiki) in zip(targets, other_targets, strict=True)
    )


def _split(file: str, content: bytes) -> tuple[list[str], list[tuple[str, bool]]]:
    text, prose, targets, position = decode(content), [], [], 0
    for one in references(file, text):
        prose.append(text[position : one.start])
        targets.append((text[one.start : one.end], one.is_wiki))
        position = one.end
    return [*prose, text[position:]], targets
