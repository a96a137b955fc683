"""What the user has been told, and what waits to be delivered."""

import json
from typing import NamedTuple

from .reader import Reader


class Waiting(NamedTuple):
    notice_id: str
    kind: str
    subjects: set[tuple[int, str]]  # store and episode
    attempts: int
    tried_at: float


class FailingChannel(NamedTuple):
    name: str
    waiting: int
    attempts: int
    error: str


def announced(reader: Reader, kind: str) -> dict[tuple[int, str], float]:
    """When each store and episode was told of."""
    query = "SELECT store_id, episode, at FROM announcements WHERE kind = ?"
    return {(store_id, episode): at for store_id, episode, at in reader.rows(query, kind)}


def last_existing(reader: Reader) -> dict[int, float | None]:
    """When each orphan last became EXISTING."""
    return dict(reader.rows("SELECT id, existing_at FROM stores WHERE status = 'ORPHANED'"))


def waiting_channels(reader: Reader) -> list[str]:
    return [name for (name,) in reader.rows("SELECT DISTINCT channel FROM deliveries")]


def waiting_on(reader: Reader, channel: str) -> list[Waiting]:
    query = """SELECT n.id, n.kind, n.subjects, d.attempts, d.tried_at FROM deliveries d
        JOIN notices n ON n.id = d.notice_id WHERE d.channel = ? ORDER BY n.rowid"""
    return [
        Waiting(notice_id, kind, set(map(tuple, json.loads(subjects or "[]"))), *tries)
        for notice_id, kind, subjects, *tries in reader.rows(query, channel)
    ]


def failing_channels(reader: Reader) -> list[FailingChannel]:
    return list(map(FailingChannel._make, reader.rows("SELECT * FROM v_failing_channels")))
