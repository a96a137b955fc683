"""Reading sessions from the catalog's tables, all of them or only those that are needed."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .session import EMPTY, Session

# A log's id, and the session that its records name ("" in a transcript).
SessionInLog = tuple[int, str]


class PlacedSession(NamedTuple):
    session: Session
    place: SessionInLog


def merged(connection: sqlite3.Connection, ids: Iterable[str] | None = None) -> list[PlacedSession]:
    """Newest first. Of a session's logs the fullest is used, and the others fill its gaps."""
    query = "SELECT fields, log_id, name FROM sessions"
    if ids is None:
        rows = connection.execute(query)
    else:
        query += " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY rowid"
        rows = connection.execute(query, [json.dumps(list(ids))])
    every = [PlacedSession(Session(*json.loads(row[0])), row[1:]) for row in rows]
    every.sort(key=lambda found: _fullness(found.session), reverse=True)
    fullest: dict[tuple[str, str], PlacedSession] = {}
    for found in every:
        if (best := fullest.setdefault(found.session.key, found)) is not found:
            best.session.complete_from(found.session)
    own = (found for found in fullest.values() if not found.session.is_subagent)
    return sorted(own, key=lambda f: (f.session.ended_at or 0, f.session.key), reverse=True)


def ids_that_may_be_in(
    connection: sqlite3.Connection, has_directory: Callable[[str], bool]
) -> set[str]:
    """Sessions of which some log names such a directory, or names none."""
    texts = [text for (text,) in connection.execute("SELECT DISTINCT directories FROM sessions")]
    parsed = zip(texts, json.loads(f"[{','.join(texts)}]"), strict=True)
    wanted = [text for text, paths in parsed if not paths or any(map(has_directory, paths))]
    query = "SELECT id FROM sessions WHERE directories IN (SELECT value FROM json_each(?))"
    return {session_id for (session_id,) in connection.execute(query, [json.dumps(wanted)])}


def _fullness(session: Session) -> tuple[bool, int, float]:
    return (
        session.has_transcript and session.schema != EMPTY,
        session.prompts,
        session.ended_at or 0,
    )
