"""Finding and ranking passages."""

import re
import sqlite3
import string
from collections.abc import Iterator
from typing import NamedTuple

from ...index.read import Reader
from ...search import fts
from ...search.agent_notes import AgentNote, every_note
from ...search.derived import open_derived
from ...text.progress import progress
from ...text.times import DAY, elapsed, iso
from .. import catalog
from ..catalog import SessionInLog
from ..chunking import FUNCTION_WORDS
from ..model import Role
from ..scope import Scope
from ..session import Session
from .passages import NOTE, SCHEMA, Passages

_CANDIDATES = 300
_WEAKEST = 0.2  # of the best score; anything weaker would only use up the budget
_HALF_LIFE = 180 * DAY
# `redis/postgres` is two words, while `cache.py`, `max_age` and `don't` stay whole.
_SEPARATOR = re.compile(r'[!"#$%&()*+,/:;<=>?@\[\\\]^`{|}~]')


class Passage(NamedTuple):
    origin: Session | AgentNote
    role: str
    at: float | None
    title: str
    text: str

    @property
    def kind(self) -> str:
        if isinstance(self.origin, AgentNote):
            return NOTE
        return "transcript" if self.origin.has_transcript else "history"

    def as_json(self) -> dict[str, object]:
        origin = self.origin
        return {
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


class RankedPassages(NamedTuple):
    passages: list[Passage]  # best first
    unplaced: int
    problems: list[str]


def keywords(question: str) -> list[str]:
    """The words to look for. A run of CJK text may be a whole sentence, so its pairs count."""
    spaced, runs = fts.terms([_SEPARATOR.sub(" ", question)])
    telling = [w for w in spaced if w.strip(string.punctuation).lower() not in FUNCTION_WORDS]
    pairs = [run[start : start + 2] for run in runs for start in range(max(1, len(run) - 1))]
    return ([*telling, *pairs] or spaced)[:40]


def find(reader: Reader, question: str, scope: Scope) -> RankedPassages:
    query = fts.query(keywords(question), any_word=True)
    roots, notes = catalog.roots_to_read(reader.roots()), list(every_note(reader))
    with open_derived("recall", SCHEMA) as connection, progress("Indexing") as report:
        table = Passages(connection)
        every = catalog.refresh(connection, roots, report, table)
        note_ids = table.follow_notes(notes, report)
        table.erase_traces()
        selection = scope.select(every.found, notes, reader)
        wanted = {note_ids[note.path]: note for note in selection.notes}
        sessions = {found.place: found.session for found in selection.chosen}
        scored: dict[str, tuple[float, Passage]] = {}
        for score, passage in _matches(connection, query, sessions, wanted):
            # A resumed or forked session repeats what was said before.
            words = " ".join(passage.text.split())
            if score > scored.get(words, (-1,))[0]:
                scored[words] = score, passage
            if len(scored) == _CANDIDATES:
                break
    ranked = sorted(scored.values(), key=lambda pair: -pair[0])
    passages = [passage for score, passage in ranked if score >= ranked[0][0] * _WEAKEST]
    return RankedPassages(passages, len(selection.unplaced), every.problems)


def _matches(
    connection: sqlite3.Connection,
    query: str,
    sessions: dict[SessionInLog, Session],
    notes: dict[int, AgentNote],
) -> Iterator[tuple[float, Passage]]:
    rows = connection.execute(
        "SELECT -rank, log_id, name, note_id, role, at, title, passages.text"
        " FROM words(?) JOIN passages ON passages.id = words.rowid ORDER BY rank",
        [query],
    )
    for relevance, log_id, name, note_id, role, at, title, text in rows:
        if session := sessions.get((log_id, name)):
            passage = Passage(session, role, at or session.ended_at, session.title, text)
        elif note := notes.get(note_id):
            passage = Passage(note, role, note.modified_at, title, text)
        else:
            continue
        yield relevance * _weight(passage), passage


def _weight(passage: Passage) -> float:
    """Notes and recent passages count more. Questions and announcements count less."""
    # An agent's message that ends in a colon only announces a tool call.
    is_lead_up = passage.text.endswith(("?", "？") if passage.role == Role.USER else ":")
    worth = 1.25 if passage.role == NOTE else 0.5 if is_lead_up else 1
    return worth * float(0.8 + 0.2 * 0.5 ** (elapsed(passage.at or 0) / _HALF_LIFE))
