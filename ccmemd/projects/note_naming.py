"""Which note an argument names."""

import functools
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping

from ..claude import notes
from ..claude.entries import inside
from ..claude.files import MEMORY_INDEX, as_text
from ..errors import Failure
from ..index.read import Reader, Store
from ..locations import absolute, in_real_folder
from ..text.display import folded
from ..text.remedy import choices
from .history import events_of

Notes = Mapping[str, Callable[[], bytes | None]]  # by path in the store, a way to read each


def present_notes(reader: Reader, store: Store) -> Notes:
    files = reader.files(store.id)
    return {f.file: functools.partial(reader.content, f.digest) for f in files if f.is_note}


def known_notes(reader: Reader, store: Store, *, ever_listed: bool = False) -> Notes:
    """A project's notes, also those that were deleted or renamed, each as it was last kept.

    `ever_listed` adds the names that only a line of some MEMORY.md is left of.
    """
    digests: dict[str, str | None] = {}
    for event in events_of(reader, store):
        if ever_listed and event.file == MEMORY_INDEX:
            for link in notes.links(as_text(reader.content(event.digest) or b"")):
                name = inside(link.target, (store.folder, store.notes_folder))
                if name:
                    digests.setdefault(name, None)
        for name in filter(None, (event.old_file, event.file)):
            digests[name] = event.digest or digests.get(name)
        if event.old_file:
            digests[event.old_file] = None  # its title now means the new name
    return {name: functools.partial(reader.content, digest) for name, digest in digests.items()}


def find_note(
    store: Store, among: Notes, wanted: str, here: str = "/", *, by_part: bool = False
) -> str:
    """The note with this path in the store or on disk, this file name, or this title.

    Letter case and `.md` are optional. `by_part` also takes a unique part of a name or a title.
    """
    for matches in _candidates(store, among, wanted, here, by_part):
        if len(matches) > 1:  # a note that is there wins over one that was
            there = [file for file in matches if os.path.lexists(f"{store.notes_folder}/{file}")]
            matches = there or matches
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise Failure(f"{wanted} matches {len(matches)} notes:", *choices(sorted(matches)))
    listing = ["Its notes are:", *choices(sorted(among))] if among else []
    raise Failure(f"no note matches {wanted} in {store.label}", *listing)


def _candidates(
    store: Store, among: Notes, wanted: str, here: str, by_part: bool
) -> Iterator[list[str]]:
    on_disk = in_real_folder(absolute(wanted, here))
    spellings = [os.path.normpath(wanted), os.path.relpath(on_disk, store.notes_folder)]
    for spelling in (*spellings, f"{wanted}.md"):
        if spelling in among:
            yield [spelling]
    keys = set(map(_key, spellings))
    yield [file for file in among if _key(file) in keys]
    yield [file for file in among if _key(posixpath.basename(file)) in keys]
    texts = {file: as_text(read() or b"") for file, read in among.items()}
    titles = {file: _key(notes.title(file, text)) for file, text in texts.items()}
    part = _key(wanted)
    if part:
        yield [file for file in among if titles[file] == part]
        # MEMORY.md gives most notes the title that people know them by.
        index = texts.get(MEMORY_INDEX, "")
        labelled = (link for link in notes.links(index) if _label(index, link.start) == part)
        yield sorted({link.target for link in labelled}.intersection(among))
        yield [f for f in among if by_part and (part in _key(f) or part in titles[f])]


def _label(index: str, target: int) -> str:
    return _key(index[index.rfind("[", 0, target) + 1 : target].rpartition("]")[0])


def _key(name: str) -> str:
    return folded(name).strip().removesuffix(".md")
