"""The list of past sessions, and how much of each agent's past there is to read."""

import contextlib
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .. import config
from ..errors import Failure
from ..index.read import Reader
from ..projects.departures import Departures
from ..refresh import opening
from ..text.display import count
from . import catalog
from .catalog import Catalog, LoggedSession
from .scope import Scope
from .session import EMPTY, HISTORY, UNKNOWN, UNREADABLE, Session
from .sources import every_source, label_of, resume_command


class SourceQuality(NamedTuple):
    agent: str
    transcripts: int
    history_only: int
    unknown_schema: int
    unreadable: int

    def in_words(self) -> str:
        parts = [count(self.transcripts, "full transcript")] if self.transcripts else []
        if self.history_only and self.transcripts:
            parts.append(f"{self.history_only:,} from prompt history only")
        elif self.history_only:
            parts.append(f"prompt history only ({count(self.history_only, 'session')})")
        if self.unknown_schema:
            parts.append(f"{self.unknown_schema:,} in an unknown schema")
        if self.unreadable:
            parts.append(f"{self.unreadable:,} unreadable")
        return f"{label_of(self.agent)}: {', '.join(parts) or 'no sessions'}"

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"summary": self.in_words()}


class SessionList(NamedTuple):
    sources: list[SourceQuality]
    sessions: list[tuple[Session, bool]]  # each with whether it is synced
    unplaced: int
    problems: list[str]
    total: int  # before any filter
    departures: Departures

    def as_json(self) -> dict[str, object]:
        return {
            "sources": [source.as_json() for source in self.sources],
            "sessions": [
                session.as_json() | {"synced": is_synced, "resume": resume_command(session)}
                for session, is_synced in self.sessions
            ],
            "unknown_cwd": self.unplaced,
            "problems": self.problems,
        }


@contextlib.contextmanager
def index_if_any() -> Iterator[Reader | None]:
    """The index as it is, since listing sessions needs no scan unless a project is excluded.

    Only the index knows where an excluded project was before it moved.
    """
    with contextlib.ExitStack() as stack:
        reader = None
        if config.load().exclude:
            reader = stack.enter_context(opening.open_index())
        else:
            with contextlib.suppress(Failure, sqlite3.Error):
                reader = stack.enter_context(Reader())
        yield reader


def list_sessions(
    reader: Reader | None, scope: Scope, is_synced: Callable[[str, str], bool]
) -> SessionList:
    """`is_synced` is given a session's agent and id."""
    catalog.settle_copies(reader, is_quick=True)
    every = catalog.load(reader)
    chosen, unplaced, _ = scope.select(every.found, reader=reader)
    listed = [(found.session, is_synced(*found.session.key)) for found in chosen]
    sources = qualities(every, scope)
    problems = _problems_with(chosen, every)
    total = len(every.found)
    return SessionList(sources, listed, len(unplaced), problems, total, Departures(reader))


def _problems_with(chosen: list[LoggedSession], every: Catalog) -> list[str]:
    """The catalog's problems, without the damage to the logs of sessions that were not chosen."""
    others = _paths_of(every.found) - _paths_of(chosen)
    left_out = {every.damage.get(path) for path in others}
    return [problem for problem in every.problems if problem not in left_out]


def _paths_of(sessions: list[LoggedSession]) -> set[str]:
    return {log.path for found in sessions for log in (found.log, *found.subagents)}


def qualities(every: Catalog, scope: Scope) -> list[SourceQuality]:
    """Of each source as a whole: only the filter on agents applies."""
    result = []
    for agent in filter(scope.includes_agent, every_source()):
        schemas = Counter(f.session.schema for f in every.found if f.session.agent == agent)
        _, *lesser = (schemas.pop(name, 0) for name in (EMPTY, HISTORY, UNKNOWN, UNREADABLE))
        result.append(SourceQuality(agent, schemas.total(), *lesser))
    return result
