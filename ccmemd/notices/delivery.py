"""Emptying the outbox. A notice leaves it only once a channel has taken it, or it is untrue."""

import logging
import math
import os
import time
from concurrent.futures import ThreadPoolExecutor

from .. import locations
from ..config import Config
from ..disk import locks
from ..errors import explain
from ..index.backups import describe_recovery
from ..index.database import Index
from ..index.read import Reader
from ..index.read.outbox import waiting_on
from ..index.write.outbox import record_attempt
from ..text.display import printable
from ..text.times import HOUR
from . import channels, mirror_news, outbox
from .compose import compose
from .notice import Notice
from .topics import topics

_FIRST_RETRY = 2.0
_LONGEST_RETRY = HOUR / 4

log = logging.getLogger(__name__)


def deliver(
    index: Index, config: Config, name: str, send: channels.Send, *, at_once: bool = False
) -> float:
    """Try what waits on one channel. Returns the seconds until its next retry."""
    with Reader() as reader:
        waiting = waiting_on(reader, name)
    wait = math.inf
    for notice_id, kind, subjects, attempts, tried_at in waiting:
        rest = _back_off(attempts) - abs(time.time() - tried_at)
        notice = _as_it_stands(config, notice_id, kind, subjects)
        if notice and rest > 0 and not at_once:
            wait = min(wait, rest)
            continue
        error = attempt(send, notice) if notice else None
        with index.write() as connection:
            record_attempt(connection, notice_id, name, error)
        if error:
            wait = min(wait, _back_off(attempts + 1))
        has_failed_before = error and attempts
        if notice and not has_failed_before:
            outcome = f"failed, and will be retried: {error}" if error else "sent"
            log.info("notice %s by %s %s", notice_id, name, outcome)
    return wait


def deliver_now(config: Config, only: str | None = None) -> None:
    """With no daemon: announce what is due, or `only` that kind, and try all that waits."""
    lock = os.path.join(locations.data_folder(), "delivery.lock")
    with locks.held(lock), Index() as index, ThreadPoolExecutor() as threads:
        outbox.post_due(index, config, only=only)
        deliveries = [
            threads.submit(deliver, index, config, name, send, at_once=True)
            for name, send in channels.configured(config).items()
        ]
        for delivery in deliveries:
            delivery.result()


def attempt(send: channels.Send, notice: Notice) -> str | None:
    """Send a notice, and return why that failed, if it did."""
    try:
        send(notice)
    except Exception as error:
        return explain(error)
    return None


def _back_off(attempts: int) -> float:
    return min(_FIRST_RETRY * 2.0 ** min(attempts - 1, 20), _LONGEST_RETRY) if attempts else 0


def _as_it_stands(
    config: Config, notice_id: str, kind: str, about: set[tuple[int, str]]
) -> Notice | None:
    """The notice as it reads now, or None if nothing that it was about is true any longer."""
    if kind == mirror_news.KIND:
        news = mirror_news.current(config).get(notice_id.split("-")[1])
        return news and Notice(notice_id, kind, news.title, news.body, [])
    with Reader() as reader:
        if kind == outbox.RECOVERY:
            body = printable(describe_recovery(reader.mark(kind)))
            return Notice(notice_id, kind, "ccmemd recovered from a damaged index", body, [])
        true = [topic for topic in topics(reader, config).get(kind, []) if topic.key in about]
        return compose(reader, notice_id, kind, true) if true else None
