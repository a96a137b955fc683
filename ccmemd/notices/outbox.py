"""Putting what is due into the outbox, once."""

import math
import time
from collections.abc import Callable

from ..config import Config
from ..disk.digests import digest_of
from ..index.database import Connection, Index, get_mark, set_mark
from ..index.read import Reader
from ..index.read.outbox import announced
from ..index.write.outbox import keep_only, post
from . import channels, mirror_news
from .topics import Topic, topics

RECOVERY = "recovery"
# Stores that fall due this close together make one digest, but none waits longer than a minute.
_TOGETHER = 3.0
_LONGEST_HOLD = 60.0


def post_due(
    index: Index,
    config: Config,
    look_again: Callable[[set[int]], None] | None = None,
    only: str | None = None,
) -> float:
    """Post the notices that are due, and return the seconds until something more falls due.

    Without `look_again` the caller has just scanned, and cannot wait for a digest to fill.
    """
    names = list(channels.configured(config))
    can_wait = look_again is not None
    due, wait = _due(config, only, can_wait=can_wait) if names else ({}, math.inf)
    if due and look_again:
        look_again({topic.store.id for of_one_kind in due.values() for topic in of_one_kind})
    with index.write() as connection:
        if due:  # again, behind the lock: the look, or another process, may have changed it
            due, wait = _due(config, only, can_wait=can_wait)
        for kind, of_one_kind in due.items():
            _post_topics(connection, kind, of_one_kind, names)
        if names:
            _post_recovery(connection, names)
        if names and only in (None, mirror_news.KIND):
            _post_mirror_news(connection, config, names)
        keep_only(connection, names)
    return wait


def _post_topics(connection: Connection, kind: str, due: list[Topic], names: list[str]) -> None:
    """Post the moves as one notice and the rest as another, since their remedies differ."""
    moves = [topic for topic in due if topic.is_a_move]
    others = [topic for topic in due if not topic.is_a_move]
    for together in (others, moves):
        if together:
            notice_id = _id_of(
                kind, [f"{topic.store.folder} {topic.episode}" for topic in together]
            )
            post(connection, notice_id, kind, [topic.key for topic in together], names)


def _post_recovery(connection: Connection, names: list[str]) -> None:
    recovery = get_mark(connection, RECOVERY)
    if recovery and not recovery.get("announced"):
        post(connection, _id_of(RECOVERY, [recovery["set_aside"]]), RECOVERY, [], names)
        set_mark(connection, RECOVERY, recovery | {"announced": True})


def _post_mirror_news(connection: Connection, config: Config, names: list[str]) -> None:
    """Post what is new. The id begins with the subject, by which the notice is composed later."""
    kind = mirror_news.KIND
    told = get_mark(connection, kind) or {}
    current = {subject: news.episodes for subject, news in mirror_news.current(config).items()}
    for subject, episodes in current.items():
        new = sorted(set(episodes).difference(told.get(subject, ())))
        if new:
            post(connection, _id_of(f"{kind}-{subject}", new), kind, [], names)
    if current != told:
        set_mark(connection, kind, current)


def _due(
    config: Config, only: str | None, *, can_wait: bool
) -> tuple[dict[str, list[Topic]], float]:
    """The topics to announce now, by kind, and the seconds until the next one falls due."""
    due = {}
    wait = math.inf
    now = time.time()
    with Reader() as reader:
        for kind, current in topics(reader, config).items():
            if only not in (None, kind):
                continue
            told = announced(reader, kind)
            new = [topic for topic in current if topic.key not in told]
            ready = [topic for topic in new if topic.due_in(now) == 0]
            waits = [topic.due_in(now) for topic in new if topic.due_in(now) > 0]
            soonest = min(waits, default=math.inf)
            held_for = max((now - topic.began - topic.wait for topic in ready), default=0)
            is_digest_filling = can_wait and soonest < _TOGETHER and held_for < _LONGEST_HOLD
            if ready and not is_digest_filling:
                due[kind] = ready
            wait = min(wait, soonest)
    return due, wait


def _id_of(kind: str, about: list[str]) -> str:
    """A notice's id, made from its subject, so that an index put back gives the same one."""
    return f"{kind}-{digest_of(ascii(about).encode())[:16]}"
