"""The incidents on record: a clobbered MEMORY.md, a gutted note, and credentials."""

import time
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX
from ..index.read import Event, Reader, Store, incident_state, reviews
from ..projects.lineage import Lineage
from ..text.remedy import Remedy


class Clobber(NamedTuple):
    store: Store
    event: int  # the change to MEMORY.md
    at: float
    notes: int  # how many still have no entry


class Gutting(NamedTuple):
    store: Store
    whole: Event  # the version before it
    change: Event


class Credential(NamedTuple):
    """Where a credential is or was. It never holds the value."""

    store: Store
    file: str
    event: int
    at: float  # when it came, or for a kept one when it was taken out

    def forgetting(self, sentence: str) -> Remedy:
        return Remedy(sentence, ("forget", self.store.selector, self.file))


def recent_clobbers(reader: Reader, seconds: float) -> list[Clobber]:
    """Each store's latest clobber, if many of those entries are still gone. It opens no note."""
    state = incident_state.state(reader)
    if not state or not state.clobbers:
        return []
    lineage = Lineage(reader)
    found = []
    for store_id, (event, at, notes) in state.clobbers.items():
        store = reader.store(store_id)
        if not store or store.is_removed or store.is_orphaned or lineage.is_superseded(store):
            continue
        if at > time.time() - seconds and not store.is_excluded:
            found.append(Clobber(store, event, at, notes))
    return found


def recent_guttings(reader: Reader, seconds: float) -> list[Gutting]:
    """The notes that are still gutted, unless that was seen in `review`. It opens no note."""
    state = incident_state.state(reader)
    if not state or not state.guttings:
        return []
    ids = [*state.guttings, *state.guttings.values()]
    events = {event.id: event for event in incident_state.kept_events(reader, ids)}
    lineage = Lineage(reader)
    found = []
    for whole, change in ((events.get(a), events.get(b)) for a, b in state.guttings.items()):
        store = lineage.holder_of(change) if change else None
        if not (whole and change and store) or change.at < time.time() - seconds:
            continue
        if store.is_removed or store.is_orphaned or lineage.is_superseded(store):
            continue
        is_a_clobber = change.file == MEMORY_INDEX and store.id in state.clobbers
        seen_through, _ = reviews.last_reviews(reader, lineage.sources(store)).get(
            change.file or "", (0, 0)
        )
        if not is_a_clobber and not store.is_excluded and seen_through < change.id:
            found.append(Gutting(store, whole, change))
    return found


def new_credentials(reader: Reader) -> list[Credential]:
    """The credential that last came into each store, until it is forgotten."""
    state = incident_state.state(reader)
    return _located(reader, dict.fromkeys(state.new_secrets.values()) if state else {})


def kept_credentials(reader: Reader) -> list[Credential]:
    """A credential for each note that was cleaned or deleted, until its versions are forgotten."""
    state = incident_state.state(reader)
    found = _located(reader, dict(state.kept_secrets) if state else {})
    return list({(one.store.id, one.file): one for one in found}.values())


def _located(reader: Reader, times: dict[int, float | None]) -> list[Credential]:
    """The credentials of these events, each in its project's live store. `times` is by event."""
    events = incident_state.kept_events(reader, list(times))
    if not events:
        return []
    lineage = Lineage(reader)
    found = []
    for event in events:
        store = lineage.holder_of(event)
        live = lineage.live(store) if store else None
        if live and not live.is_removed:
            found.append(Credential(live, event.file or "", event.id, times[event.id] or event.at))
    return found
