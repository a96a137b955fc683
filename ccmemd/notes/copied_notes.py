"""What has become of the notes that a relink or an import copied."""

import os
from collections.abc import Iterable

from ..claude.files import decode, encode, read_or_none
from ..claude.notes import parse
from ..claude.settings import memory_folder
from ..index.read import Event, Reader, Store, deletions
from ..index.read.journal import Stage, created_files
from .index_merge import shares_a_line
from .references import is_copy, is_index
from .versions import by_note, events_of_note, exists_after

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
        if old.is_excluded or store.is_excluded:
            found |= _surviving_on_disk(reader, old, store)
            continue
        versions = _versions_by_note(reader, store)
        digests = set().union(*versions.values())
        for file, digest in notes.items():
            if digest in digests or _lives_on_changed(reader, file, digest, versions, digests):
                found.add(file)
    return found


def _surviving_on_disk(reader: Reader, old: Store, store: Store) -> set[str]:
    """The old store's notes that another has, or has a line of. No versions are there to ask."""
    theirs = _notes_on_disk(reader, store)
    found = set()
    for file, content in _notes_on_disk(reader, old).items():
        last = reader.last_event(store.id, file)
        if (
            (last and last.on_purpose)
            or shares_a_line(_body(content), _body(theirs.get(file, b"")))
            or any(is_copy(file, content, other) for other in theirs.values())
        ):
            found.add(file)
    return found


def _notes_on_disk(reader: Reader, store: Store) -> dict[str, bytes]:
    files = (one.file for one in reader.files(store.id) if one.is_note)
    contents = {file: read_or_none(f"{store.notes_folder}/{file}") for file in files}
    return {file: content for file, content in contents.items() if content is not None}


def _body(content: bytes) -> bytes:
    return encode(parse(decode(content)).body)


def _lives_on_changed(
    reader: Reader, file: str, digest: str | None, versions: dict[str, set[str]], digests: set[str]
) -> bool:
    """Whether a note may have been copied, although no version has its very bytes."""
    own_versions = versions.get(file, set())
    if _UNKNOWN in own_versions:
        return True
    content = reader.content(digest)
    if content is None:
        return file in versions
    if is_index(file):
        return any(shares_a_line(content, reader.content(one) or b"") for one in own_versions)
    return any(is_copy(file, content, reader.content(one) or b"") for one in digests)


def anything_survives(reader: Reader, old: Store, stores: Iterable[Store | None]) -> bool:
    """Whether any note lives on in these stores. MEMORY.md counts only if it was alone."""
    notes = {file.file for file in reader.files(old.id) if file.is_note}
    telling = {file for file in notes if not is_index(file)} or notes
    return not telling.isdisjoint(surviving(reader, old, stores))


def standing(reader: Reader) -> set[tuple[str, str]]:
    """The path and digest of each file that a plan created, unless it was deleted since."""
    deleted = deletions.last_by_path(reader)
    created = created_files(reader, Stage.DONE)
    return {(path, digest) for (path, digest), at in created.items() if at >= deleted.get(path, 0)}


def _versions_by_note(reader: Reader, store: Store) -> dict[str, set[str]]:
    """For each note that lives or was retired on purpose, every digest since it was created."""
    history = by_note(reader.events(store.id))
    versions = {}
    for file, events in history.items():
        if exists_after(events[-1]):
            versions[file] = _digests_since_creation(events_of_note(history, file))
        elif events[-1].on_purpose:
            versions[file] = _digests_since_creation(events_of_note(history, file)[:-1])
    return versions


def _digests_since_creation(events: list[Event]) -> set[str]:
    digests = set() if events and events[0].event == "created" else {_UNKNOWN}
    for event in events:
        if event.event == "deleted":
            digests = set()
        else:
            digests.add(event.digest or _UNKNOWN)
    return digests
