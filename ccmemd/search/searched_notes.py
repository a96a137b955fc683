"""The notes of every agent: Claude Code's from the index, and Codex's from its folder."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..claude import codex, files
from ..index.read import Reader, Store, StoredFile
from ..projects.history import OneSetOfNotes

CLAUDE = "claude-code"


class AgentNote(NamedTuple):
    agent: str
    folder: str
    file: str
    modified_at: float
    stamp: str  # changes when the content does
    read: Callable[[], bytes | None]
    store: Store | None = None  # a note without one holds for every project

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.file}"

    @property
    def project(self) -> str | None:
        return self.store.moved_to or self.store.workspace if self.store else None


def every_note(reader: Reader) -> Iterator[AgentNote]:
    stores = {store.id: store for store in reader.stores()}
    own = OneSetOfNotes(reader)
    for one in reader.files():
        store = stores.get(one.store_id)
        if store:
            yield from notes_among(reader, own, store, [one])
    yield from codex_notes(reader)


def notes_among(
    reader: Reader, own: OneSetOfNotes, store: Store, stored: list[StoredFile]
) -> Iterator[AgentNote]:
    for one in stored:
        if one.is_note and one.digest and own.includes(store, one.file):
            read = functools.partial(reader.content, one.digest)
            yield AgentNote(
                CLAUDE, store.folder, one.file, one.modified_at, one.digest, read, store
            )


def codex_notes(reader: Reader) -> Iterator[AgentNote]:
    """Codex keeps one memory for all projects. A note that names an excluded one is left out."""
    folder = codex.notes_folder()
    listing = files.list_files(folder)
    exclusion = None
    if listing.files:
        from ..projects.exclusion import Exclusion

        exclusion = Exclusion(reader)
    for file, size, modified, changed, _ in sorted(filter(files.is_note, listing.files)):
        read = functools.partial(files.read_or_none, f"{folder}/{file}")
        if exclusion and exclusion.is_named_in(files.as_text(read() or b"")):
            continue
        stamp = f"{size} {modified} {changed}"
        yield AgentNote(codex.AGENT, folder, file, modified / 1e9, stamp, read)
