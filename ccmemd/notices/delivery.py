"""Emptying the outbox. A notice leaves it only once a channel has taken it, or it is untrue."""

import json
import logging
import math
import os
import time
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import delete, update

from .. import locations, locks
from ..config import Config
from ..errors import explain
from ..index.backups import describe_recovery
from ..index.database import Index
from ..index.reader import Reader
from ..index.schema import deliveries
from ..times import HOUR
from ..words import printable
from . import channels, outbox
from .notice import Notice
from .subjects import KINDS
from .wording import compose

_FIRST_RETRY, _LONGEST_RETRY = 2.0, HOUR / 4
_WAITING = """
    SELECT n.id, n.kind, n.subjects, d.attempts, d.tried_at
    FROM deliveries d JOIN notices n ON n.id = d.notice_id WHERE d.channel = ? ORDER BY n.rowid"""
log = logging.getLogger(__name__)


def waiting_channels() -> list[str]:
    with Reader() as reader:
        return [name for (name,) in reader.rows("SELECT DISTINCT channel FROM deliveries")]


def deliver(
    index: Index, config: Config, name: str, send: channels.Send, *, at_once: bool = False
) -> float:
    """Try what waits on one channel. Returns the seconds until its next retry."""
    with Reader() as reader:
        waiting = list(reader.rows(_WAITING, name))
    wait = math.inf
    for notice_id, kind, subjects, attempts, tried_at in waiting:
        rest = _back_off(attempts) - abs(time.time() - tried_at)
        notice = _as_it_stands(config, notice_id, kind, json.loads(subjects or "[]"))
        if notice and rest > 0 and not at_once:
            wait = min(wait, rest)
            continue
        error = attempt(send, notice) if notice else None
        which = (deliveries.c.notice_id == notice_id) & (deliveries.c.channel == name)
        failure = {"attempts": attempts + 1, "tried_at": time.time(), "error": error}
        with index.write() as connection:
            change = update(deliveries).values(failure) if error else delete(deliveries)
            connection.execute(change.where(which))
        if error:
            wait = min(wait, _back_off(attempts + 1))
        if notice and not (error and attempts):
            outcome = f"failed, and will be retried: {error}" if error else "sent"
            log.info("notice %s by %s %s", notice_id, name, outcome)
    return wait


def deliver_now(config: Config) -> None:
    """For `scan` with no daemon: announce what is due, and try everything that waits."""
    guard = locks.open_private(os.path.join(locations.data_folder(), "delivery.lock"))
    with open(guard), Index() as index, ThreadPoolExecutor() as threads:
        locks.lock(guard)
        outbox.review(index, config)
        for pending in [
            threads.submit(deliver, index, config, name, send, at_once=True)
            for name, send in channels.configured(config).items()
        ]:
            pending.result()


def attempt(send: channels.Send, notice: Notice) -> str | None:
    """Why it failed, if it did."""
    try:
        send(notice)
    except Exception as error:
        return explain(error)
    return None


def _back_off(attempts: int) -> float:
    return min(_FIRST_RETRY * 2.0 ** min(attempts - 1, 20), _LONGEST_RETRY) if attempts else 0


def _as_it_stands(
    config: Config, notice_id: str, kind: str, about: list[list[object]]
) -> Notice | None:
    with Reader() as reader:
        if kind == outbox.RECOVERY:
            body = printable(describe_recovery(reader.mark(kind)))
            return Notice(notice_id, kind, "ccmemd recovered from a damaged index", body, [])
        announced = set(map(tuple, about))
        true = [s for s in KINDS[kind](reader, config) if (s.store.id, s.episode) in announced]
    return compose(notice_id, kind, true) if true else None
