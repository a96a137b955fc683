"""The notes that two stores had in common when a relink last parted or joined them."""

from ..claude.files import MEMORY_INDEX
from ..index.read import Reader, Store
from ..index.read.journal import Bond
from ..index.read.relinks import PastRelink
from ..notes import copies
from ..notes.losses import is_many
from ..notes.versions import by_note, exists_after
from ..projects.history import events_of
from ..projects.lineage import Lineage


def common_ancestor(
    reader: Reader, lineage: Lineage, store: Store, folder: str
) -> dict[str, bytes]:
    """For merging `store` into `folder`. A note that it leaves out is merged as a stranger."""
    base = _of_one_store(reader, lineage, store, folder)
    for team in reader.team_of(store):
        inner = _of_one_store(reader, lineage, team, team.kind.traits.folder_in(folder))
        base |= {f"team/{file}": content for file, content in inner.items()}
    return base


def _of_one_store(reader: Reader, lineage: Lineage, store: Store, folder: str) -> dict[str, bytes]:
    there = next(iter(reader.stores_in(folder)), None)
    back = there and lineage.last_between(there.id, store.id)
    onward = there and lineage.last_between(store.id, there.id)
    if lineage.is_superseded(store):  # its heir may be on its way there in the same plan
        there = lineage.live(store)
        onward = lineage.last_between(store.id, there.id)
    if there and back and back.bond == Bond.MOVED and (not onward or back.id > onward.id):
        # What the old store has lost since, as to a cleanup, is brought back and not given up.
        history = by_note(reader.events(there.id))
        kept = {
            f for f, events in history.items() if exists_after(events[-1]) or events[-1].on_purpose
        }
        base = {f: text for f, text in _notes_at(reader, back).items() if f in kept}
        return _without_a_wipe(reader, lineage, store, base)
    if there and onward and onward.bond != Bond.REPLACED:
        # An earlier store's deletions do not count, and a copy that was wiped is made again.
        present = {file.file for file in reader.files(store.id)}
        base = {f: text for f, text in _notes_at(reader, onward).items() if f in present}
        return base if copies.anything_survives(reader, store, [there]) else {}
    return {}


def _notes_at(reader: Reader, relink: PastRelink) -> dict[str, bytes]:
    """What the old store held when it was relinked."""
    history = by_note(e for e in reader.events(relink.store_id) if e.id <= relink.through)
    last = {file: events[-1] for file, events in history.items() if exists_after(events[-1])}
    kept = ((file, reader.content(event.digest)) for file, event in last.items())
    return {file: content for file, content in kept if content is not None}


def _without_a_wipe(
    reader: Reader, lineage: Lineage, store: Store, base: dict[str, bytes]
) -> dict[str, bytes]:
    """Many notes that went by accident are a loss, which must not spread to their last copies."""
    history = by_note(events_of(reader, store, lineage=lineage))
    last = (events[-1] for file, events in history.items() if file in base)
    gone = {event.file: event for event in last if not exists_after(event)}
    lost = [file for file, e in gone.items() if e.event == "deleted" and not e.on_purpose]
    known = {*gone, *(file.file for file in reader.files(store.id))}
    if lost and is_many(len(lost), store.note_count):
        known -= {*lost, MEMORY_INDEX}
    return {file: content for file, content in base.items() if file in known}
