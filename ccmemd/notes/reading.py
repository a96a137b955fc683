"""Notes as `note list` and `note show` give them, from the index."""

from typing import NamedTuple

from ..claude import notes
from ..claude.files import MEMORY_INDEX, as_text, decode, in_utf8
from ..errors import Failure
from ..index.read import Event, Reader, Store
from ..projects.exclusion_refusals import require_copies
from ..projects.loaded import loaded_in
from ..projects.naming import find_store
from ..projects.project import Projects
from ..text.times import iso
from .versions import WHY_NOT_KEPT, events_of_note, exists_after, find_version, history_of


class DescribedNote(NamedTuple):
    store: Store
    file: str
    title: str
    description: str | None
    type: str | None
    size: int | None
    modified_at: float
    version: str | None

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"store": self.store.name, "modified_at": iso(self.modified_at)}


class ShownNote(NamedTuple):
    note: DescribedNote
    text: str
    is_current: bool  # the store holds this text now
    versions: list[str]  # all that are kept, oldest first

    def as_json(self) -> dict[str, object]:
        own = {"text": self.text, "current": self.is_current, "versions": self.versions}
        return self.note.as_json() | own


def stores_to_list(reader: Reader, wanted: str | None, here: str, *, every: bool) -> list[Store]:
    """The store that is named, or else the one that loads here, or else every project's."""
    if wanted is not None or (not every and loaded_in(reader, here).store):
        return [find_store(reader, wanted, here)]
    projects = Projects(reader)
    stores = (s for s in reader.stores() if not projects.holds_old_copies(s))
    return list({store.notes_folder: store for store in stores}.values())


def list_notes_of(
    reader: Reader, stores: list[Store], note_type: str | None
) -> list[DescribedNote]:
    """The notes by store, and in each store the newest first."""
    listed = []
    for store in stores:
        history = history_of(reader, store)
        for file in sorted(reader.files(store.id), key=lambda file: -file.mtime_ns):
            if file.is_note and file.file != MEMORY_INDEX:
                events = history.get(file.file)
                version = events[-1].version if events else None
                about = _about(file.file, reader.content(file.digest) or b"")
                listed.append(
                    DescribedNote(store, file.file, *about, file.size, file.modified_at, version)
                )
    return [note for note in listed if note_type in (None, note.type)]


def show_note(reader: Reader, store: Store, file: str, version: int | None) -> ShownNote:
    """A version of a note. By default that is the note as it is now, or as it last was."""
    require_copies(reader, store)
    events = events_of_note(history_of(reader, store), file)
    last: Event = events[-1]
    event = last if version is None else find_version(reader, store, file, version)
    content = reader.content(event.digest)
    if content is None:
        raise Failure(f"that version of {file} was not kept: it was {WHY_NOT_KEPT}")
    modified_at = (event.mtime_ns or 0) / 1e9
    note = DescribedNote(
        store, file, *_about(file, content), event.size, modified_at, event.version
    )
    kept = dict.fromkeys(one.version for one in events if one.version and one.digest)
    is_current = exists_after(last) and last.digest == event.digest
    return ShownNote(note, decode(in_utf8(content)), is_current, list(kept))


def _about(file: str, content: bytes) -> tuple[str, str | None, str | None]:
    """A note's title, description and type."""
    text = as_text(in_utf8(content))
    note = notes.parse(text)
    return notes.title(file, text), note.description, note.type
