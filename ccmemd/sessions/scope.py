"""The filters that `sessions`, `recall` and `sync` share."""

import functools
import os
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..claude.repository import workspace_of
from ..locations import is_within
from .catalog import Found
from .notes import Note

_workspace = functools.cache(workspace_of)


class Selection(NamedTuple):
    chosen: list[Found]
    unplaced: list[Found]  # they pass the other filters, but recorded no cwd


class Scope(NamedTuple):
    agents: frozenset[str] = frozenset()  # empty for all
    last: int | None = None
    since: float | None = None
    here: str | None = None
    last_per_agent: int | None = None

    def includes_agent(self, agent: str) -> bool:
        return not self.agents or agent in self.agents

    def select(self, newest_first: Iterable[Found]) -> Selection:
        chosen, unplaced = [], []
        for found in newest_first:
            session = found.session
            if not self._passes(session.agent, session.ended_at or 0):
                continue
            if self.here and not session.directories:
                unplaced.append(found)
            elif self._is_here(session.directories):
                chosen.append(found)
        return Selection(self._newest(chosen), self._newest(unplaced))

    def includes_note(self, note: Note) -> bool:
        # A linked worktree loads the notes of its main checkout, wherever that lies.
        is_loaded = note.is_global or (self.here and _workspace(self.here) in note.directories)
        is_near = bool(is_loaded) or self._is_here(note.directories)
        return is_near and self._passes(note.agent, note.modified_at)

    def _passes(self, agent: str, at: float) -> bool:
        return self.includes_agent(agent) and (self.since is None or at >= self.since)

    def _is_here(self, directories: Iterable[str]) -> bool:
        here = self.here
        return here is None or any(_are_related(here, directory) for directory in directories)

    def _newest(self, candidates: list[Found]) -> list[Found]:
        seen: Counter[str] = Counter()
        kept = []
        for found in candidates:
            seen[found.session.agent] += 1
            if not self.last_per_agent or seen[found.session.agent] <= self.last_per_agent:
                kept.append(found)
        return kept[: self.last]


@functools.cache
def _are_related(here: str, directory: str) -> bool:
    # Recorded paths are not resolved: one may lie on a mount that hangs.
    return any(
        is_within(spelling, directory) or is_within(directory, spelling)
        for spelling in _spellings(here)
    )


@functools.cache
def _spellings(here: str) -> set[str]:
    """Without links, and as the shell spells it."""
    real, typed = os.path.realpath(here), os.environ.get("PWD", "")
    is_same = os.path.isabs(typed) and os.path.realpath(typed) == real
    return {real, os.path.normpath(typed)} if is_same else {real}
