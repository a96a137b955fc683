"""What the guards have seen: a clobbered MEMORY.md, and credentials in notes or kept versions."""

import time
from typing import NamedTuple

from ..index.read import Reader, Store, guards
from ..projects.lineage import Lineage
from ..text.remedy import Remedy


class Clobber(NamedTuple):
    store: Store
    event: int  # the change to MEMORY.md
    at: float
    notes: int  # how many still have no entry


class Credential(NamedTuple):
    """Where one is or was. Never its value."""

    store: Store
    file: str
    event: int
    at: float  # when it came, or for a kept one when it was taken out

    def forgetting(self, sentence: str) -> Remedy:
        return Remedy(sentence, ("forget", self.store.selector, self.file))


def recent_clobbers(reader: Reader, seconds: float) -> list[Clobber]:
    """Each store's latest clobber, if many of those entries are still gone. It opens no note."""
    since, state, found = time.time() - seconds, guards.state(reader), []
    recent = {key: one for key, one in state.clobbers.items() if one[1] > since} if state else {}
    lineage = Lineage(reader) if recent else None
    for store_id, facts in recent.items():
        store = reader.store(store_id)
        if not lineage or not store or store.is_removed or store.is_orphaned:
            continue
        if not lineage.is_superseded(store):
            found.append(Clobber(store, *facts))
    return found


def new_credentials(reader: Reader) -> list[Credential]:
    """Each store's latest, until it is forgotten."""
    state = guards.state(reader)
    return _located(reader, dict.fromkeys(state.new_secrets.values()) if state else {})


def kept_credentials(reader: Reader) -> list[Credential]:
    """One for each note that was cleaned or deleted, until `forget` erases its versions."""
    state = guards.state(reader)
    found = _located(reader, dict(state.kept_secrets) if state else {})
    return list({(one.store.id, one.file): one for one in found}.values())


def _located(reader: Reader, times: dict[int, float | None]) -> list[Credential]:
    if not (events := guards.kept_events(reader, list(times))):
        return []
    lineage, found = Lineage(reader), []
    for event in events:
        if (store := reader.store(event.store_id)) and not (
            store := lineage.live(store)
        ).is_removed:
            found.append(Credential(store, event.file or "", event.id, times[event.id] or event.at))
    return found
