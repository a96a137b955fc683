"""Putting notices into the outbox, and taking them out."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, delete, insert, select, update

from ..schema import announcements, deliveries, notices


def post(
    connection: Connection,
    notice_id: str,
    kind: str,
    subjects: list[tuple[int, str]],
    channels: Collection[str],
) -> None:
    """`subjects` are the stores and episodes that count as announced from now on."""
    common = {"kind": kind, "at": time.time()}
    for store_id, episode in subjects:
        told = {"store_id": store_id, "episode": episode}
        connection.execute(insert(announcements).prefix_with("OR REPLACE"), common | told)
    notice = {"id": notice_id, "subjects": subjects}
    connection.execute(insert(notices).prefix_with("OR IGNORE"), common | notice)
    rows = [{"notice_id": notice_id, "channel": name} for name in channels]
    connection.execute(insert(deliveries).prefix_with("OR IGNORE"), rows)


def record_attempt(connection: Connection, notice_id: str, channel: str, error: str | None) -> None:
    failure = {"attempts": deliveries.c.attempts + 1, "tried_at": time.time(), "error": error}
    change = update(deliveries).values(failure) if error else delete(deliveries)
    which = (deliveries.c.notice_id == notice_id) & (deliveries.c.channel == channel)
    connection.execute(change.where(which))


def keep_only(connection: Connection, channels: Collection[str]) -> None:
    connection.execute(delete(deliveries).where(deliveries.c.channel.not_in(channels)))
    connection.execute(delete(notices).where(notices.c.id.not_in(select(deliveries.c.notice_id))))
