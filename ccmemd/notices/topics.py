"""Which concerns and events are worth a notice. One is sent only for as long as it is listed."""

import math
import time
from typing import NamedTuple

from ..attention.concern import Concern
from ..attention.gathering import concerns
from ..attention.kinds.mirror import MIRROR_NOTICE
from ..attention.kinds.moved import MOVED
from ..attention.situation import Situation
from ..config import Config
from ..index.read import Reader, Store
from ..index.read.outbox import announced
from ..index.read.relinks import PastRelink, past_relinks, undone_relinks
from ..projects.lineage import Lineage
from ..text.times import DAY

ORPHANED = "orphaned"
REMINDER = "reminder"
RELINKED = "relinked"

IS_NEWS_FOR = 30 * DAY
_AUTOMATIC_SECONDS = 3.0


class Topic(NamedTuple):
    """What a notice says about one store."""

    store: Store
    episode: str  # a store is announced once for each
    began: float
    wait: float  # how long it must have lasted
    about: Concern | PastRelink
    told_of: int | None = None  # the project's earlier store, if it was announced before a move

    @property
    def key(self) -> tuple[int, str]:
        return self.told_of or self.store.id, self.episode

    @property
    def is_a_move(self) -> bool:
        return isinstance(self.about, PastRelink) or self.about.kind is MOVED

    def due_in(self, now: float) -> float:
        # After the clock was set back, waiting for `began` to come round could take years.
        return 0 if self.began > now else max(0, self.began + self.wait - now)


def topics(reader: Reader, config: Config) -> dict[str, list[Topic]]:
    """All that is true now about stores and worth a notice, by the kind of notice."""
    found: dict[str, list[Topic]] = {}
    situation = Situation(reader, news_for=IS_NEWS_FOR)
    undone = undone_relinks(reader)
    for concern in concerns(situation, lambda kind: kind.notice is not None):
        store = concern.store
        notice = concern.kind.notice
        if not store or store.pinned or not concern.episode:
            continue
        if concern.kind is MOVED and (store.id, store.moved_to) in undone:
            continue  # the user has chosen this
        if notice and notice.kind != MIRROR_NOTICE:
            topic = Topic(
                store, concern.episode, concern.since or 0, _wait(concern, config), concern
            )
            found.setdefault(notice.kind, []).append(topic)
    for kind in found.keys() - {ORPHANED}:
        found[kind] = _across_moves(
            situation.projects.lineage, announced(reader, kind), found[kind]
        )
    found[REMINDER] = _reminders(reader, config, found.get(ORPHANED, []))
    found[RELINKED] = _automatic_relinks(reader)
    return found


def _across_moves(
    lineage: Lineage, told: dict[tuple[int, str], float], current: list[Topic]
) -> list[Topic]:
    """The topics, each under the store by which it was announced, so that a move repeats none."""

    def told_of(topic: Topic) -> int | None:
        earlier = lineage.sources(topic.store)
        return next((store_id for store_id in earlier if (store_id, topic.episode) in told), None)

    return [topic._replace(told_of=told_of(topic)) for topic in current]


def _wait(concern: Concern, config: Config) -> float:
    """How long a concern must last before it is announced. `relink.auto` gets a move first."""
    if concern.kind is MOVED and config.relink_auto:
        return max(config.notify_grace, _AUTOMATIC_SECONDS)
    return config.notify_grace


def _reminders(reader: Reader, config: Config, orphans: list[Topic]) -> list[Topic]:
    """The orphans again, except those whose first notice came so late that it was the reminder."""
    wait = config.notify_remind_after
    if wait == math.inf:
        return []
    told = announced(reader, ORPHANED)
    found = []
    for orphan in orphans:
        began = orphan.store.orphaned_since or orphan.began
        if told.get(orphan.key, math.inf) < began + wait:
            found.append(orphan._replace(began=min(began, time.time()), wait=wait))
    return found


def _automatic_relinks(reader: Reader) -> list[Topic]:
    """A topic for each place that a store was relinked to unasked."""
    first: dict[tuple[int, str], PastRelink] = {}
    for relink in past_relinks(reader):
        if relink.is_automatic and not relink.is_undone and time.time() - relink.at < IS_NEWS_FOR:
            first.setdefault((relink.store_id, relink.workspace), relink)
    found = []
    for relink in first.values():
        store = reader.store(relink.store_id)
        if store and store.is_relinked_to(relink.workspace):
            found.append(Topic(store, str(relink.id), relink.at, 0, relink))
    return found
