"""The notes that `recall` and `sync` read beside conversations."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..claude import files
from ..claude.names import encode
from ..claude.places import SESSION_NOTES, Kind, looks_like_a_store, workspace_places
from ..claude.repository import workspace_of
from ..claude.settings import memory_folder
from ..index.read.reader import Reader
from ..index.read.rows import Store
from ..locations import lineage
from .logs import names_in
from .roots import Known
from .sources import claude_code, every_source

_CLAUDE = claude_code.SOURCE.agent


class Note(NamedTuple):
    agent: str
    folder: str
    file: str
    modified_at: float
    stamp: str  # changes when the content does
    read: Callable[[], bytes | None]
    directories: Sequence[str] = ()  # its workspace, and where that went
    is_global: bool = False

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.file}"


def from_index(reader: Reader) -> list[Note]:
    stores = {store.id: (store.folder, _directories(store)) for store in reader.stores()}
    notes = []
    for file in reader.files():
        if file.is_note and file.digest and file.store_id in stores:
            folder, directories = stores[file.store_id]
            read = functools.partial(reader.content, file.digest)
            notes.append(
                Note(_CLAUDE, folder, file.file, file.modified_at, file.digest, read, directories)
            )
    return [*notes, *_of_sources()]


def from_disk(known: Known, directories: Iterable[str], here: str) -> list[Note]:
    """For when there must be no scan: the index's stores, and those it has yet to see.

    These are project stores and the ones `here`. Their workspaces are told from the `directories`
    in which sessions ran.
    """
    workspaces = {encode(path): [path] for start in directories for path in lineage(start)}
    folders: dict[str, Sequence[str]] = {}
    for root in known.roots:
        for name in names_in(f"{root}/projects"):
            folders[f"{root}/projects/{name}/memory"] = workspaces.get(name, [])
        if looks_like_a_store(loaded := memory_folder(root, here)) or loaded in folders:
            folders[loaded] = [workspace_of(here)]
        for workspace in (here, workspace_of(here)):
            folders |= {place.folder: [workspace] for place in workspace_places(root, workspace)}
    folders |= {s.folder: _directories(s) or folders.get(s.folder, []) for s in known.stores}
    single = {s.folder for s in known.stores if s.kind == Kind.SESSION and s.folder == s.root}
    notes = []
    for folder, directories in folders.items():
        if folder in single:
            listing = files.list_one_file(folder, SESSION_NOTES)
        else:
            listing = files.list_files(folder, folders)
        notes += [n._replace(directories=directories) for n in _notes(_CLAUDE, folder, listing)]
    return [*notes, *_of_sources()]


def _directories(store: Store) -> Sequence[str]:
    return [path for path in (store.moved_to, store.workspace) if path]


def _of_sources() -> Iterator[Note]:
    for agent, source in every_source().items():
        for folder in source.note_folders():
            for note in _notes(agent, folder, files.list_files(folder)):
                yield note._replace(is_global=True)


def _notes(agent: str, folder: str, listing: files.Listing) -> Iterator[Note]:
    for file, size, modified, changed, _ in sorted(filter(files.is_note, listing.files)):
        read = functools.partial(_read, f"{folder}/{file}")
        yield Note(agent, folder, file, modified / 1e9, f"{size} {modified} {changed}", read)


def _read(path: str) -> bytes | None:
    with contextlib.suppress(OSError):
        return files.read_regular(path)
    return None
