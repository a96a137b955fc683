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
from .subjects import Topic, topics

RECOVERY = "recovery"
# Stores that fall due this close together make one digest, but none waits longer than the second.
_TOGETHER, _LONGEST_HOLD = 3.0, 60.0


def review(
    index: Index,
    config: Config,
    look_again: Callable[[set[int]], None] | None = None,
    only: str | None = None,
) -> float:
    """Returns the seconds until something more falls due.

    Without `look_again` the caller has just scanned, and cannot wait for a digest to fill.
    """
    names = list(channels.configured(config))
    due, wait = _due(config, only, can_wait=bool(look_again)) if names else ({}, math.inf)
    if due and look_again:
        look_again({subject.store.id for subjects in due.values() for subject in subjects})
    with index.write() as connection:
        if due:  # again, behind the lock: the look, or another process, may have changed it
            due, wait = _due(config, only, can_wait=bool(look_again))
        for kind, subjects in due.items():
            # A move is another event than a deletion, and has another remedy.
            for has_moved in {s.is_a_move for s in subjects}:
                part = [s for s in subjects if s.is_a_move == has_moved]
                notice_id = _id_of(kind, [f"{s.store.folder} {s.episode}" for s in part])
                post(connection, notice_id, kind, [s.key for s in part], names)
        recovery = get_mark(connection, RECOVERY)
        if recovery and names and not recovery.get("announced"):
            post(connection, _id_of(RECOVERY, [recovery["set_aside"]]), RECOVERY, [], names)
            set_mark(connection, RECOVERY, recovery | {"announced": True})
        if names and only in (None, mirror_news.KIND):
            _post_mirror_news(connection, config, names)
        keep_only(connection, names)
    return wait


def _post_mirror_news(connection: Connection, config: Config, names: list[str]) -> None:
    """The id begins with the subject, by which the notice is composed when it is delivered."""
    kind = mirror_news.KIND
    told = get_mark(connection, kind) or {}
    true = {subject: news.episodes for subject, news in mirror_news.current(config).items()}
    for subject, items in true.items():
        if new := sorted(set(items).difference(told.get(subject, ()))):
            post(connection, _id_of(f"{kind}-{subject}", new), kind, [], names)
    if true != told:
        set_mark(connection, kind, true)


def _due(
    config: Config, only: str | None, *, can_wait: bool
) -> tuple[dict[str, list[Topic]], float]:
    due, wait, now = {}, math.inf, time.time()
    with Reader() as reader:
        for kind, true in topics(reader, config).items():
            if only not in (None, kind):
                continue
            told = announced(reader, kind)
            new = [subject for subject in true if subject.key not in told]
            ripe = [subject for subject in new if not subject.due_in(now)]
            soonest = min(filter(None, (subject.due_in(now) for subject in new)), default=math.inf)
            held_for = max((now - subject.began - subject.wait for subject in ripe), default=0)
            if ripe and not (can_wait and soonest < _TOGETHER and held_for < _LONGEST_HOLD):
                due[kind] = ripe
            wait = min(wait, soonest)
    return due, wait


def _id_of(kind: str, about: list[str]) -> str:
    """Made from what it is about, so that an index put back from a backup gives the same id."""
    return f"{kind}-{digest_of(ascii(about).encode())[:16]}"
