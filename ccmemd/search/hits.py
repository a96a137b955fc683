"""Searching the notes of every store, and Codex's."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..claude import codex, notes
from ..claude.files import MEMORY_INDEX, as_text, in_utf8
from ..index.read import Reader, Store
from ..notes.moved_notes import MovedNotes
from ..projects.history import OneSetOfNotes
from ..projects.lineage import Lineage
from ..text.times import iso
from . import fts, tables
from .derived import open_derived
from .searched_notes import CLAUDE, AgentNote, codex_notes
from .snippets import Snippet, snippets

# A name or description counts triple. MEMORY.md repeats them, and goes after the note itself.
_MATCHES = f"""
    SELECT store_id, file, digest, deleted FROM words CROSS JOIN notes ON notes.id = words.rowid
    WHERE words MATCH :query AND store_id IS NOT NULL
        AND (:stores IS NULL OR store_id IN (SELECT value FROM json_each(:stores)))
        AND (:type IS NULL OR type = :type) AND (:deleted OR NOT deleted)
    ORDER BY bm25(words, 3.0, 1.0) * CASE file WHEN '{MEMORY_INDEX}' THEN 0.3 ELSE 1 END,
        notes.id DESC"""

Match = tuple[Store | None, str, str, bool]  # file, digest, and whether it is deleted


class Hit(NamedTuple):
    store: Store | None  # None for a note of Codex's
    file: str
    type: str | None
    snippet: Snippet
    modified_at: float | None
    deleted_at: float | None = None
    version: str | None = None

    def as_json(self) -> dict[str, object]:
        return {
            "agent": CLAUDE if self.store else codex.AGENT,
            "store": self.store.name if self.store else codex.AGENT,
            "file": self.file,
            "snippet": self.snippet.text,
            "highlights": self.snippet.highlights,
            "type": self.type,
            "modified_at": iso(self.modified_at),
            "deleted": self.deleted_at is not None,
            "deleted_at": iso(self.deleted_at),
            "version": self.version,
            "root": self.store.root if self.store else codex.home(),
            "folder": self.store.folder if self.store else codex.notes_folder(),
            "status": self.store and self.store.status,
            "path": self.store and self.store.path,
        }


def search(
    reader: Reader,
    words: Sequence[str],
    *,
    store: Store | None = None,
    note_type: str | None = None,
    deleted: bool = False,
    limit: int | None = None,
) -> tuple[list[Hit], bool]:
    """The notes that hold all the words, best first, and whether `limit` left any out."""
    own = OneSetOfNotes(reader)
    filters = {
        "query": fts.query(words),
        "stores": store and json.dumps([member.id for member in own.lineage.members(store)]),
        "type": note_type and fts.normalised(note_type).strip().lower(),
        "deleted": deleted,
    }
    of_codex = {note.file: note for note in codex_notes(reader)}
    with open_derived("notes", tables.SCHEMA) as connection:
        tables.catch_up(connection, reader, list(of_codex.values()))
        matches = _distinct(reader, own, connection.execute(_MATCHES, filters), limit and limit + 1)
    return _hits(reader, of_codex, matches[:limit], words), len(matches) > (limit or len(matches))


def _distinct(
    reader: Reader,
    own: OneSetOfNotes,
    rows: Iterable[tuple[int, str | bytes, str, int]],
    most: int | None,
) -> list[Match]:
    """A note that several stores reach through links, or that a relink copied, is one note."""
    stores: dict[int, Store | None] = {}
    found: dict[tuple[str, str], Match] = {}
    moved = MovedNotes(reader, own.lineage)
    for store_id, key, digest, deleted in rows:
        if store_id not in stores:
            stores[store_id] = reader.store(store_id)
        store = stores[store_id]
        if store or store_id == tables.CODEX:
            file = os.fsdecode(key)
            last = reader.last_event(store.id, file) if store and deleted else None
            if store and last and moved.explain(store, file, last.id, last.at):
                continue
            place = store.notes_folder if store else "", file
            if not store or own.includes(store, file, is_deleted=bool(deleted)):
                found.setdefault(place, (store, file, digest, bool(deleted)))
        if len(found) == most:
            break
    return list(found.values())


def _hits(
    reader: Reader, of_codex: dict[str, AgentNote], matches: list[Match], words: Sequence[str]
) -> list[Hit]:
    contents = (
        reader.content(digest) if store else of_codex[file].read()
        for store, file, digest, _ in matches
    )
    parsed = [notes.parse(as_text(in_utf8(content or b""))) for content in contents]
    bodies = snippets((note.body for note in parsed), words)
    summaries = snippets((note.description or "" for note in parsed), words)
    hits = []
    lineage = Lineage(reader)
    for match, note, *choices in zip(matches, parsed, bodies, summaries, strict=True):
        store, file, _, deleted = match
        snippet = max(choices, key=_worth)
        if not store:
            hits.append(Hit(None, file, note.type, snippet, of_codex[file].modified_at))
            continue
        last = reader.last_event(store.id, file)
        times = [last.mtime_ns] if last and deleted else []
        times += [one.mtime_ns for one in reader.files(store.id) if one.file == file]
        modified_at = times[0] / 1e9 if times and times[0] is not None else None
        deleted_at = last.at if last and deleted else None
        version = last.version if last else None
        store = lineage.live(store) if deleted else store  # where `restore` would put it
        hits.append(Hit(store, file, note.type, snippet, modified_at, deleted_at, version))
    return hits


def _worth(snippet: Snippet) -> tuple[int, bool]:
    matched = {snippet.text[start:end].lower() for start, end in snippet.highlights}
    return len(matched), bool(snippet.text)
