"""What has become of the notes that a relink or an import copied."""

import os
from collections.abc import Iterable

from ..claude.settings import memory_folder
from ..index.read import Reader, Store, deletions
from ..index.read.journal import Stage, created_files
from .index_lines import shares_a_line
from .references import is_copy, is_index
from .versions import by_note, exists_after, lineage_of

_UNKNOWN = ""  # a version that was forgotten or thinned, and may have been the copy


def is_shared(store: Store) -> bool:
    """Whether a relink made a link, so that both stores lead to one folder."""
    workspace = store.notes_went_to
    loaded = workspace and os.path.realpath(memory_folder(store.root, workspace))
    return loaded == store.real_folder


def store_used_in(reader: Reader, old: Store, workspace: str | None) -> Store | None:
    """The other store that sessions in a workspace load."""
    if workspace is None:
        return None
    folder = old.kind.traits.folder_in(memory_folder(old.root, workspace))
    if os.path.realpath(folder) == old.real_folder:
        return None
    return next((store for store in reader.stores_in(folder) if not store.is_removed), None)


def surviving(reader: Reader, old: Store, stores: Iterable[Store | None]) -> set[str]:
    """The old store's notes that live on in these, edited or not. A mere namesake is no copy."""
    notes = {file.file: file.digest for file in reader.files(old.id) if file.is_note}
    found = set()
    for store in filter(None, stores):
        descents = _descents(reader, store)
        digests = set().union(*descents.values())
        for file, digest in notes.items():
            content = reader.content(digest)
            if digest in digests or _UNKNOWN in descents.get(file, ()):
                found.add(file)
            elif content is None:
                found |= {file} & descents.keys()
            elif is_index(file):
                versions = (reader.content(d) or b"" for d in descents.get(file, ()))
                found |= {file} if any(shares_a_line(content, v) for v in versions) else set()
            elif any(is_copy(file, content, reader.content(d) or b"") for d in digests):
                found.add(file)
    return found


def anything_survives(reader: Reader, old: Store, stores: Iterable[Store | None]) -> bool:
    """MEMORY.md counts only in a store that has nothing else."""
    notes = {file.file for file in reader.files(old.id) if file.is_note}
    telling = {file for file in notes if not is_index(file)} or notes
    return not telling.isdisjoint(surviving(reader, old, stores))


def standing(reader: Reader) -> set[tuple[str, str]]:
    """The path and digest of each file that a plan created, unless it was deleted since."""
    deleted = deletions.last_by_path(reader)
    created = created_files(reader, Stage.DONE)
    return {(path, digest) for (path, digest), at in created.items() if at >= deleted.get(path, 0)}


def _descents(reader: Reader, store: Store) -> dict[str, set[str]]:
    """For each note that lives or was retired on purpose, every content since it was created."""
    history, descents = by_note(reader.events(store.id)), {}
    for file, events in history.items():
        if exists_after(events[-1]) or events[-1].on_purpose:
            lineage = lineage_of(history, file)[: None if exists_after(events[-1]) else -1]
            digests = set() if lineage and lineage[0].event == "created" else {_UNKNOWN}
            for event in lineage:
                kept = event.digest or _UNKNOWN
                digests = set() if event.event == "deleted" else digests | {kept}
            descents[file] = digests
    return descents
