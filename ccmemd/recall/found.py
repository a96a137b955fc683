"""Passages with their sessions and notes, read for only the rows that a question needs."""

import functools
import json
import os
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from ..claude import codex
from ..index.read import Reader
from ..search.searched_notes import CLAUDE, AgentNote
from ..search.tables import CODEX
from ..sessions import catalog_queries
from ..sessions.scope import Scope
from ..sessions.session import Session
from ..text.times import iso
from .passages import NOTE, source_of

Origin = Session | AgentNote
_LISTED = "IN (SELECT value FROM json_each(?))"


class Passage(NamedTuple):
    origin: Origin
    role: str
    at: float | None
    title: str
    text: str
    id: str  # short, and the same for as long as the text stays where it is
    row_id: int  # consecutive for passages that follow each other

    @property
    def kind(self) -> str:
        if isinstance(self.origin, AgentNote):
            return NOTE
        return "transcript" if self.origin.has_transcript else "history"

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
        }


class PassagesInScope:
    def __init__(self, connection: sqlite3.Connection, reader: Reader, scope: Scope) -> None:
        self._connection, self._reader, self._scope = connection, reader, scope
        self._store = functools.cache(reader.store)
        self.sources: set[int] | None = None  # None if the scope has no filter worth listing
        self.unplaced = 0  # sessions left out for having no recorded folder
        if scope._replace(without_session=None) != Scope():
            self.sources = self._select()

    def read(self, row_ids: Iterable[int]) -> dict[int, Passage]:
        """Those of the rows that exist and are in scope, in order."""
        wanted = [r for r in row_ids if self.sources is None or source_of(r) in self.sources]
        origins = self._origins(set(map(source_of, wanted)))
        query = f"SELECT id, public_id, role, at, title, text FROM passages WHERE id {_LISTED}"
        found = {}
        for row_id, name, role, at, title, text in self._listed(query, wanted):
            if isinstance(origin := origins.get(source_of(row_id)), Session):
                at, title = at or origin.ended_at, origin.title
            if origin:
                at = origin.modified_at if isinstance(origin, AgentNote) else at
                found[row_id] = Passage(origin, role, at, title, text, name, row_id)
        return found

    def named(self, passage_id: str) -> Passage | None:
        query = f"SELECT id FROM passages WHERE public_id {_LISTED}"
        row_ids = [row_id for (row_id,) in self._listed(query, [passage_id])]
        return next(iter(self.read(row_ids).values()), None)

    def _select(self) -> set[int]:
        scope, connection = self._scope, self._connection
        here = scope.covered(self._reader)
        ids = catalog_queries.ids_that_may_be_in(connection, here.has_directory) if here else None
        selection = scope.select(catalog_queries.sessions(connection, ids), here=here)
        self.unplaced = len(selection.unplaced)
        query = "SELECT id FROM sources WHERE part = ?"
        rows = [
            row
            for one in selection.chosen
            for part in one.parts
            for row in connection.execute(query, [part])
        ]
        stores = [CODEX] if scope.includes_agent(codex.AGENT) else []
        if scope.includes_agent(CLAUDE):
            stores += [one.id for one in self._reader.stores() if not here or here.has_store(one)]
        query = f"SELECT id, modified_at FROM sources WHERE store_id {_LISTED}"
        notes = self._listed(query, stores)
        rows += [row for row in notes if scope.since is None or row[1] >= scope.since]
        return {row[0] for row in rows}

    def _origins(self, sources: set[int]) -> dict[int, Origin]:
        """A log speaks for a session only if it is the session's fullest."""
        query = f"SELECT part, id FROM sources WHERE id {_LISTED} AND +part IS NOT NULL"
        by_part = dict(self._listed(query, sources).fetchall())
        origins: dict[int, Origin] = {
            by_part[part]: session
            for part, session in catalog_queries.sessions_of_parts(
                self._connection, by_part
            ).items()
            if session.id != self._scope.without_session
        }
        query = f"""SELECT id, store_id, file, modified_at, stamp FROM sources
            WHERE id {_LISTED} AND +store_id IS NOT NULL"""
        for source, store_id, file, modified_at, stamp in self._listed(query, sources):
            note = os.fsdecode(file), modified_at, stamp, lambda: None
            if store_id == CODEX:
                origins[source] = AgentNote(codex.AGENT, codex.notes_folder(), *note)
            elif (store := self._store(store_id)) and not store.is_removed:
                origins[source] = AgentNote(CLAUDE, store.folder, *note, store)
        return origins

    def _listed(self, query: str, values: Iterable[object]) -> sqlite3.Cursor:
        return self._connection.execute(query, [json.dumps(list(values))])
