"""What is true now and worth a notice. A notice is sent only for as long as it is listed here."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from ..checks import counts
from ..claude.places import Kind
from ..config import Config
from ..disk.sighting import Presence, sight
from ..disk.view import Disk
from ..index.reader import Reader
from ..index.records import Store
from ..times import DAY, MINUTE

# A team's or an agent's store goes with its workspace, whose own store speaks for it.
_OWN_ORPHANS = (Kind.PROJECT, Kind.CUSTOM, Kind.REMOTE)
_LOSS_IS_NEWS_FOR = 30 * DAY
_SAME_LOSS_WITHIN = 2 * MINUTE
_ALWAYS_MANY, _FEWEST = 10, 3


class Subject(NamedTuple):
    store: Store
    episode: str  # a store is announced once for each
    began: float
    wait: float  # how long it must have lasted
    notes: int  # how many are at stake

    def due_in(self, now: float) -> float:
        # After the clock was set back, waiting for `began` to come round could take years.
        return 0 if self.began > now else max(0, self.began + self.wait - now)


def orphaned(reader: Reader, config: Config) -> list[Subject]:
    """The episode is the last return to EXISTING, so nothing else arms the notice again."""
    episodes = dict(reader.rows("SELECT id, existing_at FROM stores WHERE status = 'ORPHANED'"))
    return [
        Subject(store, str(episodes[store.id]), store.since, config.notify_grace, store.note_count)
        for store in reader.stores("status = 'ORPHANED' AND NOT pinned AND relinked_to IS NULL")
        if store.kind in _OWN_ORPHANS
    ]


def reminder(reader: Reader, config: Config) -> list[Subject]:
    """Only for a store that was announced before the reminder's time: otherwise once is enough."""
    query = "SELECT store_id, episode, at FROM announcements WHERE kind = 'orphaned'"
    told = {(store_id, episode): at for store_id, episode, at in reader.rows(query)}
    wait, found = config.notify_remind_after, []
    for subject in orphaned(reader, config) if wait != math.inf else ():
        began = subject.store.orphaned_since or subject.began
        if told.get((subject.store.id, subject.episode), math.inf) < began + wait:
            found.append(subject._replace(began=min(began, time.time()), wait=wait))
    return found


def loss(reader: Reader, config: Config) -> list[Subject]:
    """Each store's latest burst of deletions, if many of those notes are still gone."""
    query = """
        SELECT store_id, id, at, file,
            NOT EXISTS (SELECT 1 FROM files f WHERE f.store_id = e.store_id AND f.path = e.file)
        FROM file_events e
        WHERE event = 'deleted' AND digest IS NOT NULL AND NOT on_purpose AND at > ? ORDER BY id"""
    bursts: dict[int, tuple[int, float, set[str]]] = {}
    for store_id, event, at, file, is_gone in reader.rows(query, time.time() - _LOSS_IS_NEWS_FOR):
        first, last, gone = bursts.get(store_id, (event, at, set()))
        if at - last > _SAME_LOSS_WITHIN:
            first, gone = event, set()
        if is_gone:
            gone.add(file)
        bursts[store_id] = first, at, gone
    found = []
    for store_id, (first, last, gone) in bursts.items():
        store = reader.store(store_id) if gone else None
        if store and _is_many(len(gone), store.note_count) and _is_wanted(reader, store):
            found.append(Subject(store, str(first), last, config.notify_grace, len(gone)))
    return found


def overflow(reader: Reader, config: Config) -> list[Subject]:
    stores = ((reader.store(key), episode) for key, episode in counts.overflowing(reader).items())
    return [
        Subject(store, episode, store.modified_at or 0, config.notify_grace, store.note_count)
        for store, episode in stores
        if store and store.status == "EXISTING" and not store.pinned
    ]


KINDS: dict[str, Callable[[Reader, Config], list[Subject]]] = {
    "orphaned": orphaned,
    "reminder": reminder,
    "loss": loss,
    "overflow": overflow,
}


def _is_many(gone: int, left: int) -> bool:
    return left == 0 or gone >= _ALWAYS_MANY or gone >= max(_FEWEST, left)


def _is_wanted(reader: Reader, store: Store) -> bool:
    """Not if the workspace has gone too. Session notes expire with their transcripts."""
    if store.pinned or store.kind == Kind.SESSION or store.status == "ORPHANED":
        return False
    if store.status != "REMOVED":
        return True
    if [span.status for span in reader.spans(store.id)][-2:] == ["ORPHANED", "REMOVED"]:
        return False
    return not store.path or sight(Disk(), store.path).presence is not Presence.MISSING
