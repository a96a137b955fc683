"""The filters that `sessions`, `recall` and `sync` share."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..index.read import Reader
from ..projects.here import here_at
from ..search.agent_notes import AgentNote
from .catalog import LoggedSession


class Selection(NamedTuple):
    chosen: list[LoggedSession]
    unplaced: list[LoggedSession]  # they pass the other filters, but recorded no folder
    notes: list[AgentNote]


class Scope(NamedTuple):
    agents: frozenset[str] = frozenset()  # empty for all
    last: int | None = None
    since: float | None = None
    here: str | None = None  # an absolute path
    last_per_agent: int | None = None

    def includes_agent(self, agent: str) -> bool:
        return not self.agents or agent in self.agents

    def select(
        self,
        newest_first: list[LoggedSession],
        notes: Iterable[AgentNote] = (),
        reader: Reader | None = None,
    ) -> Selection:
        chosen = [f for f in newest_first if self._passes(f.session.agent, f.session.ended_at or 0)]
        wanted = [note for note in notes if self._passes(note.agent, note.modified_at)]
        unplaced = []
        if self.here:
            here = here_at(self.here, reader)
            unplaced = [f for f in chosen if not f.session.directories]
            chosen = [f for f in chosen if any(map(here.has_directory, f.session.directories))]
            wanted = [note for note in wanted if not note.store or here.has_store(note.store)]
        return Selection(self._newest(chosen), self._newest(unplaced), wanted)

    def _passes(self, agent: str, at: float) -> bool:
        return self.includes_agent(agent) and (self.since is None or at >= self.since)

    def _newest(self, candidates: list[LoggedSession]) -> list[LoggedSession]:
        seen: Counter[str] = Counter()
        kept = []
        for found in candidates:
            seen[found.session.agent] += 1
            if not self.last_per_agent or seen[found.session.agent] <= self.last_per_agent:
                kept.append(found)
        return kept[: self.last]
