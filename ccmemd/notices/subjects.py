"""What is true now and worth a notice. A notice is sent only for as long as it is listed here."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from ..checks import counts
from ..claude.places import Kind
from ..config import Config
from ..index.reader import Reader
from ..index.records import Store
from ..recovery.losses import recent_losses
from ..times import DAY

# A team's or an agent's store goes with its workspace, whose own store speaks for it.
_OWN_ORPHANS = (Kind.PROJECT, Kind.CUSTOM, Kind.REMOTE)
_LOSS_IS_NEWS_FOR = 30 * DAY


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
    return [
        Subject(one.store, str(one.first_event), one.at, config.notify_grace, one.notes)
        for one in recent_losses(reader, _LOSS_IS_NEWS_FOR)
    ]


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
