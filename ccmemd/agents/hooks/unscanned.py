"""Whether a store shows signs of an accident that no scan has seen."""

import os

from ...claude.files import MEMORY_INDEX, as_text, is_note, list_files, read_or_none, storable
from ...index.read import Reader, Store


def may_hide_an_accident(reader: Reader, store: Store) -> bool:
    """Whether notes or entries have gone, or a credential has come, with no daemon to notice."""
    if os.path.islink(store.folder) and not os.path.exists(store.folder):
        return False  # a link into a drive that is away
    listing = list_files(store.folder, [team.folder for team in reader.team_of(store)])
    if listing.unreadable:
        return False
    present = {file[0]: (file[1], storable(file[2])) for file in listing.files if is_note(file)}
    indexed = {file.file: file for file in reader.files(store.id) if file.is_note}
    stamps = {name: (file.size, file.mtime_ns) for name, file in indexed.items()}
    if present == stamps or _is_watched():
        return False

    def text_now(note: str) -> str:
        return as_text(read_or_none(os.path.join(store.folder, note)) or b"")

    def text_then(note: str) -> str | None:
        return as_text(reader.content(indexed[note].digest) or b"") if note in indexed else None

    gone = len(indexed.keys() - present.keys())
    if gone:
        from ...notes.losses import is_many

        if is_many(gone, len(indexed) - gone):
            return True
    if present.get(MEMORY_INDEX) != stamps.get(MEMORY_INDEX):
        from ...notes.dropped_entries import many_dropped
        from ...notes.link_graph import LinkGraph

        graph = LinkGraph(present, (store.folder, store.notes_folder), text_now)
        if many_dropped(graph, text_then(MEMORY_INDEX) or "", text_now(MEMORY_INDEX)):
            return True
    from ...secrets.gate import added_credentials

    written = (note for note in present if present[note] != stamps.get(note))
    return any(added_credentials(note, text_then(note), text_now(note)) for note in written)


def _is_watched() -> bool:
    from ...refresh import daemon_state

    daemon = daemon_state.read()
    return daemon is not None and daemon.watching
