"""The notes that two stores had in common when a relink last parted or joined them."""

from ..classify.verdict import Reason
from ..claude.files import MEMORY_INDEX
from ..index.read import Reader, Store
from ..index.read.relinks import Bond, PastRelink
from ..notes import copied_notes
from ..notes.losses import is_many
from ..notes.versions import by_note, content_of, exists_after
from ..projects.history import events_of
from ..projects.lineage import Lineage
from ..projects.occupancy import occupancy_of


def common_ancestor(
    reader: Reader, lineage: Lineage, store: Store, folder: str
) -> dict[str, bytes]:
    """The base for merging `store` into `folder`. A note that it lacks is merged as a new one."""
    base = _of_one_store(reader, lineage, store, folder)
    for team in reader.team_of(store):
        inner = _of_one_store(reader, lineage, team, team.kind.traits.folder_in(folder))
        base |= {f"{team.kind.traits.subfolder}/{file}": text for file, text in inner.items()}
    return base


def _of_one_store(reader: Reader, lineage: Lineage, store: Store, folder: str) -> dict[str, bytes]:
    there = next(iter(reader.stores_in(folder)), None)
    back = there and _last_relink(reader, lineage, there, store, there)
    if lineage.is_superseded(store):  # its heir may be on its way there in the same plan
        there = lineage.live(store)
        onward = lineage.last_between(store.id, there.id)
    else:
        onward = there and _last_relink(reader, lineage, store, there, there)
    if there and back and back.bond == Bond.MOVED and (not onward or back.id > onward.id):
        return _before_moving_back(reader, lineage, store, back)
    if there and onward and onward.bond != Bond.REPLACED:
        # An earlier store's deletions do not count, and a copy that was wiped is made again.
        present = {file.file for file in reader.files(store.id)}
        base = {file: text for file, text in _notes_at(reader, onward).items() if file in present}
        return base if copied_notes.anything_survives(reader, store, [there]) else {}
    return {}


def _last_relink(
    reader: Reader, lineage: Lineage, old: Store, heir: Store, destination: Store
) -> PastRelink | None:
    """The last relink from one store to another, unless it was for a project that has left."""
    relink = lineage.last_between(old.id, heir.id)
    if relink is None:
        return None
    for later in (*lineage.out_of(old.id), *lineage.out_of(heir.id)):
        if later.bond == Bond.REPLACED and later.at > relink.at:
            return None
    if destination.reason is Reason.REPLACED:
        owner = occupancy_of(reader, lineage, destination).owner_at(relink.at, relink.at)
        return None if owner else relink
    return relink


def _before_moving_back(
    reader: Reader, lineage: Lineage, store: Store, relink: PastRelink
) -> dict[str, bytes]:
    """The base for a move back. What the old store has lost since, as to a cleanup, returns."""
    history = by_note(reader.events(relink.store_id))
    last = {file: events[-1] for file, events in history.items()}
    kept = {file for file, event in last.items() if exists_after(event) or event.on_purpose}
    base = {file: text for file, text in _notes_at(reader, relink).items() if file in kept}
    return _without_a_wipe(reader, lineage, store, base)


def _notes_at(reader: Reader, relink: PastRelink) -> dict[str, bytes]:
    """What the old store held when it was relinked."""
    history = by_note(e for e in reader.events(relink.store_id) if e.id <= relink.through)
    last = {file: events[-1] for file, events in history.items() if exists_after(events[-1])}
    old = reader.store(relink.store_id)
    kept = ((file, content_of(reader, old, event)) for file, event in last.items())
    return {file: content for file, content in kept if content is not None}


def _without_a_wipe(
    reader: Reader, lineage: Lineage, store: Store, base: dict[str, bytes]
) -> dict[str, bytes]:
    """The base without notes that went many at once, so that their last copies are spared."""
    history = by_note(events_of(reader, store, lineage=lineage))
    last = (events[-1] for file, events in history.items() if file in base)
    gone = {event.file: event for event in last if not exists_after(event)}
    lost = [file for file, e in gone.items() if e.event == "deleted" and not e.on_purpose]
    known = {*gone, *(file.file for file in reader.files(store.id))}
    if lost and is_many(len(lost), store.note_count):
        known -= {*lost, MEMORY_INDEX}
    return {file: content for file, content in base.items() if file in known}
