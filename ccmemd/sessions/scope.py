"""The filters that `sessions`, `recall` and `sync` share."""

import functools
import os
from collections import Counter
from collections.abc import Iterable
from typing import Generic, NamedTuple, Protocol, TypeVar

from ..claude.names import encode
from ..claude.repository import checkout_of, remote_of
from ..index.read import Reader
from ..locations import home, is_within, path_and_parents
from ..projects.here import Here, here_at, is_gone
from ..search.searched_notes import AgentNote
from .session import Session


class _HasSession(Protocol):
    @property
    def session(self) -> Session: ...


Found = TypeVar("Found", bound=_HasSession)


class Selection(NamedTuple, Generic[Found]):
    chosen: list[Found]
    unplaced: list[Found]  # they pass the other filters, but recorded no folder
    notes: list[AgentNote]


class Scope(NamedTuple):
    agents: frozenset[str] = frozenset()  # empty for all
    last: int | None = None
    since: float | None = None
    here: str | None = None  # an absolute path
    last_per_agent: int | None = None
    is_one_project: bool = False  # `here` leaves out the projects above and below it

    def includes_agent(self, agent: str) -> bool:
        return not self.agents or agent in self.agents

    def covered(self, reader: Reader | None) -> Here | None:
        if not self.here:
            return None
        here = here_at(self.here, reader)
        if not self.is_one_project:
            return here
        checkout = checkout_of(os.path.realpath(self.here))
        if not checkout or checkout in path_and_parents(home()):
            # Outside a repository, Claude Code takes each folder for a project of its own.
            return here._replace(folders=set(), above=here.folders)
        inner = os.path.realpath(self.here).removeprefix(checkout)
        tops = {folder.removesuffix(inner) for folder in here.folders}
        above = {path for path in here.above if any(is_within(path, top) for top in tops)}
        return here._replace(above=above, is_one_repository=True)

    def select(
        self,
        newest_first: list[Found],
        notes: Iterable[AgentNote] = (),
        reader: Reader | None = None,
        here: Here | None = None,
    ) -> Selection[Found]:
        """`here` is for a caller that has already worked out what `self.here` covers."""
        chosen = [f for f in newest_first if self.passes(f.session.agent, f.session.ended_at or 0)]
        wanted = [note for note in notes if self.passes(note.agent, note.modified_at)]
        unplaced = []
        here = here or self.covered(reader)
        if here:
            repository = _Repository(here)
            unplaced = [f for f in chosen if not f.session.directories]
            chosen = [f for f in chosen if self._is_here(f.session, here, repository)]
            wanted = [note for note in wanted if not note.store or here.has_store(note.store)]
        return Selection(self._newest(chosen), self._newest(unplaced), wanted)

    def passes(self, agent: str, at: float) -> bool:
        return self.includes_agent(agent) and (self.since is None or at >= self.since)

    def _is_here(self, session: Session, here: Here, repository: "_Repository") -> bool:
        """One that began in another project is that project's, though it came by here."""
        directories = session.directories[: 1 if self.is_one_project else None]
        was_here = any(here.had_directory(one, session.started_at) for one in directories)
        return was_here or repository.had(session)

    def _newest(self, candidates: list[Found]) -> list[Found]:
        seen: Counter[str] = Counter()
        kept = []
        for found in candidates:
            seen[found.session.agent] += 1
            if not self.last_per_agent or seen[found.session.agent] <= self.last_per_agent:
                kept.append(found)
        return kept[: self.last]


class _Repository:
    """Knows the sessions of worktrees that were removed before any scan saw them."""

    def __init__(self, here: Here) -> None:
        self._here = here

    def had(self, session: Session) -> bool:
        if not self._here.main_checkout or not session.project or not session.may_be_in_worktree:
            return False
        if session.store:
            main = self._here.main_checkout
            is_of_this_path = session.store_name == encode(main)
            if is_of_this_path and self._here.was_a_deleted_projects(main, session.started_at):
                return False
            return session.store_name in self._here.store_names and is_gone(session.project)
        is_outside = not is_within(session.project, self._here.main_checkout)
        return is_outside and is_gone(session.project) and session.remote == self._remote

    @functools.cached_property
    def _remote(self) -> str | None:
        return remote_of(self._here.main_checkout or "")
