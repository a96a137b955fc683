"""Passages with their sessions and notes, read for only the rows that a question needs."""

import functools
import json
import os
import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..claude import codex
from ..index.read import Reader
from ..projects.departures import Departures
from ..search.searched_notes import CLAUDE, AgentNote
from ..search.tables import CODEX
from ..sessions import catalog_queries
from ..sessions.scope import Scope
from ..sessions.session import Session
from ..sessions.sources import resume_command
from ..text.times import iso
from .drafts import NOTE
from .rows import rows_of, source_of

Origin = Session | AgentNote
_LISTED = "IN (SELECT value FROM json_each(?))"


class Passage(NamedTuple):
    origin: Origin
    place: str | None  # where its project is now
    title: str
    at: float | None
    row: int
    prompt_row: int  # where the prompt of its turn begins, or else its source
    continues: bool  # it is more of the same message as the row before
    id: str  # short, and the same for as long as the text stays where it is
    role: str
    text: str

    @property
    def kind(self) -> str:
        if isinstance(self.origin, AgentNote):
            return NOTE
        return "transcript" if self.origin.has_transcript else "history"

    @property
    def resume(self) -> str | None:
        return resume_command(self.origin) if isinstance(self.origin, Session) else None

    def as_json(self) -> dict[str, object]:
        origin = self.origin
        return {
            "id": self.id,
            "agent": origin.agent,
            "kind": self.kind,
            "session": origin.id if isinstance(origin, Session) else None,
            "file": origin.file if isinstance(origin, Session) else origin.path,
            "project": origin.project,
            "title": self.title,
            "role": self.role,
            "at": iso(self.at),
            "text": self.text,
            "resume": self.resume,
        }


class PassagesInScope:
    def __init__(
        self,
        connection: sqlite3.Connection,
        reader: Reader,
        scope: Scope,
        hidden_since: Mapping[str, float] | None = None,
    ) -> None:
        """`hidden_since` gives, by session id, a moment from which its passages are left out."""
        self._connection = connection
        self._reader = reader
        self._store = functools.cache(reader.store)
        self._origins: dict[int, Origin | None] = {}
        self._departures = Departures(reader)
        self._places: dict[int, str | None] = {}  # of the sources that are sessions
        self.unplaced = 0  # sessions left out for having no recorded folder
        self.sources = None if scope == Scope() else self._select(scope)  # None for all
        self.hidden = self._rows_since(hidden_since) if hidden_since else set()

    def read(self, rows: Iterable[int]) -> dict[int, Passage]:
        """The passages of those rows that exist and are in scope."""
        wanted = [row for row in rows if row not in self.hidden]
        if self.sources is not None:
            wanted = [row for row in wanted if source_of(row) in self.sources]
        self._look_up(set(map(source_of, wanted)) - self._origins.keys())
        query = f"""SELECT id, context, at, id - prompt, continues, public_id, role, text
            FROM passages WHERE id {_LISTED}"""
        found = {}
        for row, context, at, *rest in self._listed(query, wanted):
            origin = self._origins[source_of(row)]
            if isinstance(origin, Session):
                place = self._places[source_of(row)]
                found[row] = Passage(origin, place, origin.title, at or origin.ended_at, row, *rest)
            elif origin:
                place = origin.project
                found[row] = Passage(origin, place, context, origin.modified_at, row, *rest)
        return found

    def named(self, passage_id: str) -> Passage | None:
        query = "SELECT id FROM passages WHERE public_id = ?"
        rows = [row for (row,) in self._connection.execute(query, [passage_id])]
        return next(iter(self.read(rows).values()), None)

    def roles(self, rows: Iterable[int]) -> dict[int, str]:
        return dict(self._listed(f"SELECT id, role FROM passages WHERE id {_LISTED}", rows))

    def headless_sources(self) -> set[int]:
        query = "SELECT id FROM sources WHERE is_headless"
        return {source for (source,) in self._connection.execute(query)}

    def _select(self, scope: Scope) -> set[int]:
        here = scope.covered(self._reader)
        ids = None
        if here:
            ids = catalog_queries.ids_that_may_be_in(self._connection, here.may_have_had)
        selection = scope.select(catalog_queries.sessions(self._connection, ids), here=here)
        self.unplaced = len(selection.unplaced)
        sources = self._sources_of(part for one in selection.chosen for part in one.parts)
        stores = [CODEX] if scope.includes_agent(codex.AGENT) else []
        if scope.includes_agent(CLAUDE):
            stores += [one.id for one in self._reader.stores() if not here or here.has_store(one)]
        query = f"SELECT id, modified_at FROM sources WHERE store_id {_LISTED}"
        for source, modified_at in self._listed(query, stores):
            if scope.since is None or modified_at >= scope.since:
                sources.add(source)
        return sources

    def _rows_since(self, moments: Mapping[str, float]) -> set[int]:
        query = "SELECT id FROM passages WHERE id BETWEEN ? AND ? AND at >= ?"
        rows: set[int] = set()
        for one in catalog_queries.sessions(self._connection, moments):
            for source in self._sources_of(one.parts):
                values = [*rows_of(source), moments[one.session.id]]
                rows.update(row for (row,) in self._connection.execute(query, values))
        return rows

    def _sources_of(self, parts: Iterable[int]) -> set[int]:
        query = f"SELECT id FROM sources WHERE part {_LISTED}"
        return {source for (source,) in self._listed(query, parts)}

    def _look_up(self, sources: set[int]) -> None:
        """Find the sources' origins. A log that does not speak for its session has none."""
        self._origins |= dict.fromkeys(sources)
        query = (
            f"SELECT id, part, store_id, file, modified_at, stamp FROM sources WHERE id {_LISTED}"
        )
        by_part = {}
        for source, part, *note in self._listed(query, sources).fetchall():
            if part is None:
                self._origins[source] = self._note(*note)
            else:
                by_part[part] = source
        for part, session in catalog_queries.sessions_of_parts(self._connection, by_part).items():
            self._origins[by_part[part]] = session
            self._places[by_part[part]] = session.project_now(self._departures)

    def _note(self, store_id: int, file: bytes, modified_at: float, stamp: str) -> AgentNote | None:
        described = os.fsdecode(file), modified_at, stamp, lambda: None
        if store_id == CODEX:
            return AgentNote(codex.AGENT, codex.notes_folder(), *described)
        store = self._store(store_id)
        if not store or store.is_removed:
            return None
        return AgentNote(CLAUDE, store.folder, *described, store)

    def _listed(self, query: str, values: Iterable[object]) -> sqlite3.Cursor:
        return self._connection.execute(query, [json.dumps(list(values))])
