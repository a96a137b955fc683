"""The list of past sessions, and how much of each agent's past there is to read."""

from collections import Counter
from typing import NamedTuple

from ..index.read.roots import remembered_roots
from ..text.display import count
from .catalog import Catalog, load, roots_to_read
from .manifest import Manifest
from .scope import Scope
from .session import EMPTY, HISTORY, UNKNOWN, UNREADABLE, Session
from .sources import every_source, label_of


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

    def as_json(self) -> dict[str, object]:
        return {
            "sources": [source.as_json() for source in self.sources],
            "sessions": [one.as_json() | {"synced": synced} for one, synced in self.sessions],
            "unknown_cwd": self.unplaced,
            "problems": self.problems,
        }


def list_sessions(scope: Scope) -> SessionList:
    every, manifest = load(roots_to_read(remembered_roots())), Manifest()
    chosen, unplaced, _ = scope.select(every.found)
    listed = [(found.session, manifest.is_synced(*found.session.key)) for found in chosen]
    sources = qualities(every, scope)
    return SessionList(sources, listed, len(unplaced), every.problems, len(every.found))


def qualities(catalog: Catalog, scope: Scope) -> list[SourceQuality]:
    """Of each source as a whole: only the filter on agents applies."""
    result = []
    for agent in filter(scope.includes_agent, every_source()):
        schemas = Counter(f.session.schema for f in catalog.found if f.session.agent == agent)
        _, *lesser = (schemas.pop(name, 0) for name in (EMPTY, HISTORY, UNKNOWN, UNREADABLE))
        result.append(SourceQuality(agent, schemas.total(), *lesser))
    return result
