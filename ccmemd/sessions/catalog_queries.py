"""Reading sessions from the catalog's tables, all of them or only those that are needed."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .catalog_tables import session_from
from .session import EMPTY, Session

_LISTED = "IN (SELECT value FROM json_each(?))"
# A part in a prompt history never speaks for a session whose transcript has been read. Nearly every
# prompt is in both, so this spares parsing most sessions only to leave their parts out.
_IS_SUPERSEDED = """name != '' AND EXISTS (
    SELECT 1 FROM parts transcript JOIN logs ON logs.id = transcript.log_id
    WHERE transcript.session = parts.session AND transcript.name = ''
        AND NOT transcript.is_subagent AND NOT transcript.is_withheld AND logs.mark != '{}'
        AND logs.agent = (SELECT agent FROM logs WHERE id = parts.log_id)
)"""


class CataloguedSession(NamedTuple):
    session: Session
    parts: list[int]  # those that speak for it: its fullest, and then its subagents'


class _Part(NamedTuple):
    id: int
    session: Session


def sessions(
    connection: sqlite3.Connection, ids: Iterable[str] | None = None
) -> list[CataloguedSession]:
    """The sessions with these ids, or all of them, newest first."""
    # Codex also lists a subagent's thread among its names, which makes no session of it.
    query = """SELECT id, fields FROM parts WHERE NOT is_withheld
        AND session NOT IN (SELECT own_id FROM parts WHERE is_subagent)"""
    if ids is None:
        rows = connection.execute(query)
    else:
        rows = connection.execute(f"{query} AND session {_LISTED}", [json.dumps(list(ids))])
    by_session = defaultdict(list)
    for part, fields in sorted(rows):
        session = session_from(fields)
        by_session[session.agent, session.counts_to].append(_Part(part, session))
    found = list(filter(None, map(_joined, by_session.values())))
    found.sort(key=lambda one: (one.session.ended_at or 0, one.session.key), reverse=True)
    return found


def sessions_of_parts(connection: sqlite3.Connection, parts: Iterable[int]) -> dict[int, Session]:
    """The session of each part, leaving out the parts that do not speak for theirs."""
    wanted = set(parts)
    query = f"SELECT DISTINCT session FROM parts WHERE id {_LISTED} AND NOT ({_IS_SUPERSEDED})"
    ids = [session for (session,) in connection.execute(query, [json.dumps(list(wanted))])]
    found = sessions(connection, ids)
    return {part: one.session for one in found for part in one.parts if part in wanted}


def ids_that_may_be_in(
    connection: sqlite3.Connection, has_directory: Callable[[str], bool]
) -> set[str]:
    """The sessions of which some part names such a directory or none, or may be a worktree's."""
    texts = [text for (text,) in connection.execute("SELECT DISTINCT directories FROM parts")]
    parsed = zip(texts, json.loads(f"[{','.join(texts)}]"), strict=True)
    wanted = [text for text, paths in parsed if not paths or any(map(has_directory, paths))]
    query = f"SELECT session FROM parts WHERE directories {_LISTED}"
    query += " UNION SELECT session FROM parts WHERE may_be_in_worktree"
    return {session for (session,) in connection.execute(query, [json.dumps(wanted)])}


def _joined(parts: list[_Part]) -> CataloguedSession | None:
    """One session from its parts. The fullest is used, and the others fill its gaps."""
    own = sorted(
        (part for part in parts if not part.session.is_subagent), key=_fullness, reverse=True
    )
    if not own:
        return None
    fullest, *others = own
    for other in others:
        fullest.session.complete_from(other.session)
    speaking = [fullest.id]
    for part in parts:
        if part.session.is_subagent and not fullest.session.was_rewound_at(part.session.started_at):
            speaking.append(part.id)
    return CataloguedSession(fullest.session, speaking)


def _fullness(part: _Part) -> tuple[bool, int, float]:
    session = part.session
    has_content = session.has_transcript and session.schema != EMPTY
    return has_content, session.prompts, session.ended_at or 0
