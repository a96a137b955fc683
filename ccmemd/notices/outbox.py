"""Putting what is due into the outbox, once."""

import hashlib
import math
import time
from collections.abc import Callable, Collection

from sqlalchemy import Connection, delete, insert, select

from ..config import Config
from ..index.database import Index, get_mark, set_mark
from ..index.reader import Reader
from ..index.schema import announcements, deliveries, notices
from . import channels
from .subjects import KINDS, Subject

RECOVERY = "recovery"
# Stores that fall due this close together make one digest, but none waits longer than the second.
_TOGETHER, _LONGEST_HOLD = 3.0, 60.0


def review(
    index: Index, config: Config, look_again: Callable[[set[int]], None] | None = None
) -> float:
    """Returns the seconds until something more falls due.

    Without `look_again` the caller has just scanned, and cannot wait for a digest to fill.
    """
    names = list(channels.configured(config))
    due, wait = _due(config, can_wait=bool(look_again)) if names else ({}, math.inf)
    if due and look_again:
        look_again({subject.store.id for subjects in due.values() for subject in subjects})
    with index.write() as connection:
        if due:  # again, behind the lock: the look, or another process, may have changed it
            due, wait = _due(config, can_wait=bool(look_again))
        for kind, subjects in due.items():
            _announce(connection, kind, subjects, names)
        recovery = get_mark(connection, RECOVERY)
        if recovery and names and not recovery.get("announced"):
            _post(connection, RECOVERY, [recovery["set_aside"]], None, names)
            set_mark(connection, RECOVERY, recovery | {"announced": True})
        connection.execute(delete(deliveries).where(deliveries.c.channel.not_in(names)))
        connection.execute(
            delete(notices).where(notices.c.id.not_in(select(deliveries.c.notice_id)))
        )
    return wait


def _due(config: Config, *, can_wait: bool) -> tuple[dict[str, list[Subject]], float]:
    due, wait, now = {}, math.inf, time.time()
    with Reader() as reader:
        told = set(reader.rows("SELECT kind, store_id, episode FROM announcements"))
        for kind, find in KINDS.items():
            new = [s for s in find(reader, config) if (kind, s.store.id, s.episode) not in told]
            ripe = [subject for subject in new if not subject.due_in(now)]
            soonest = min(filter(None, (subject.due_in(now) for subject in new)), default=math.inf)
            held_for = max((now - subject.began - subject.wait for subject in ripe), default=0)
            if ripe and not (can_wait and soonest < _TOGETHER and held_for < _LONGEST_HOLD):
                due[kind] = ripe
            wait = min(wait, soonest)
    return due, wait


def _announce(
    connection: Connection, kind: str, subjects: list[Subject], names: Collection[str]
) -> None:
    rows = [
        {"store_id": s.store.id, "kind": kind, "episode": s.episode, "at": time.time()}
        for s in subjects
    ]
    connection.execute(insert(announcements).prefix_with("OR REPLACE"), rows)
    identity = [f"{s.store.folder} {s.episode}" for s in subjects]
    _post(connection, kind, identity, [[s.store.id, s.episode] for s in subjects], names)


def _post(
    connection: Connection, kind: str, identity: list[str], about: object, names: Collection[str]
) -> None:
    # Made from what it is about, so that an index put back from a backup gives the same id.
    notice_id = f"{kind}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]}"
    notice = {"id": notice_id, "kind": kind, "at": time.time(), "subjects": about}
    connection.execute(insert(notices).prefix_with("OR IGNORE"), notice)
    rows = [{"notice_id": notice_id, "channel": name} for name in names]
    connection.execute(insert(deliveries).prefix_with("OR IGNORE"), rows)
