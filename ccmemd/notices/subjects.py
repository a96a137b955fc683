"""What is true now and worth a notice. A notice is sent only for as long as it is listed here."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from ..classify.verdict import Status
from ..config import Config
from ..index.read import Reader, Store, checkups
from ..index.read.outbox import announced, last_existing
from ..index.read.relinks import past_relinks
from ..notes.incidents import new_credentials, recent_clobbers
from ..notes.losses import recent_losses
from ..text.times import DAY

_IS_NEWS_FOR = 30 * DAY
_AUTOMATIC_SECONDS = 3.0


class Topic(NamedTuple):
    store: Store
    episode: str  # a store is announced once for each
    began: float
    wait: float  # how long it must have lasted
    notes: int  # how many are at stake

    @property
    def key(self) -> tuple[int, str]:
        return self.store.id, self.episode

    @property
    def is_a_move(self) -> bool:
        return self.store.is_orphaned and self.store.moved_to is not None

    def due_in(self, now: float) -> float:
        # After the clock was set back, waiting for `began` to come round could take years.
        return 0 if self.began > now else max(0, self.began + self.wait - now)


def orphaned(reader: Reader, config: Config) -> list[Topic]:
    """A store is announced again only after it has been EXISTING in between."""
    episodes = last_existing(reader)
    # A move is left to `relink.auto` first.
    for_a_move = max(config.notify_grace, _AUTOMATIC_SECONDS * config.relink_auto)
    return [
        Topic(
            store,
            str(episodes[store.id]),
            store.since,
            for_a_move if store.moved_to else config.notify_grace,
            store.note_count,
        )
        for store in reader.stores_with(Status.ORPHANED)
        # A team's or an agent's store goes with its workspace, whose own store speaks for it.
        if store.kind.traits.is_main_memory and not store.pinned and not store.relinked_to
    ]


def reminder(reader: Reader, config: Config) -> list[Topic]:
    """Not for a store whose first notice came so late that it served as the reminder."""
    told = announced(reader, "orphaned")
    wait, found = config.notify_remind_after, []
    for subject in orphaned(reader, config) if wait != math.inf else ():
        began = subject.store.orphaned_since or subject.began
        if told.get(subject.key, math.inf) < began + wait:
            found.append(subject._replace(began=min(began, time.time()), wait=wait))
    return found


def relinked(reader: Reader, config: Config) -> list[Topic]:
    """Once for each place that a store was relinked to unasked."""
    first = {}
    for one in reversed(past_relinks(reader)):
        if one.is_automatic and not one.is_undone and time.time() - one.at < _IS_NEWS_FOR:
            first[one.store_id, one.workspace] = one
    stores = ((reader.store(one.store_id), one) for one in first.values())
    return [
        Topic(store, str(one.id), one.at, 0, store.note_count)
        for store, one in stores
        if store and store.relinked_to == one.workspace
    ]


def loss(reader: Reader, config: Config) -> list[Topic]:
    return [
        Topic(one.store, str(one.first_event), one.at, config.notify_grace, one.notes)
        for one in recent_losses(reader, _IS_NEWS_FOR)
    ]


def overflow(reader: Reader, config: Config) -> list[Topic]:
    stores = ((reader.store(key), episode) for key, episode in checkups.overflowing(reader).items())
    return [
        Topic(store, episode, store.modified_at or 0, config.notify_grace, store.note_count)
        for store, episode in stores
        if store and store.exists and not store.pinned
    ]


def clobber(reader: Reader, config: Config) -> list[Topic]:
    return [
        Topic(one.store, str(one.event), one.at, config.notify_grace, one.notes)
        for one in recent_clobbers(reader, _IS_NEWS_FOR)
        if not one.store.pinned
    ]


def secret(reader: Reader, config: Config) -> list[Topic]:
    """Even if it has been taken out since: the model has read it, and a version still holds it."""
    latest = {one.store.id: one for one in new_credentials(reader)}
    return [
        Topic(one.store, str(one.event), one.at, config.notify_grace, 1)
        for one in latest.values()
        if time.time() - one.at < _IS_NEWS_FOR and not one.store.pinned
    ]


KINDS: dict[str, Callable[[Reader, Config], list[Topic]]] = {
    "orphaned": orphaned,
    "reminder": reminder,
    "relinked": relinked,
    "loss": loss,
    "overflow": overflow,
    "clobber": clobber,
    "secret": secret,
}
