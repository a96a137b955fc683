"""How much of each agent's past there is to read."""

from collections import Counter
from typing import NamedTuple

from ..text.display import count
from .catalog import Catalog
from .scope import Scope
from .session import EMPTY, HISTORY, UNKNOWN, UNREADABLE
from .sources import every_source, label_of


class Quality(NamedTuple):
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


def qualities(catalog: Catalog, scope: Scope) -> list[Quality]:
    """Of each source as a whole: only the filter on agents applies."""
    result = []
    for agent in filter(scope.includes_agent, every_source()):
        schemas = Counter(f.session.schema for f in catalog.found if f.session.agent == agent)
        _, *lesser = (schemas.pop(name, 0) for name in (EMPTY, HISTORY, UNKNOWN, UNREADABLE))
        result.append(Quality(agent, schemas.total(), *lesser))
    return result
