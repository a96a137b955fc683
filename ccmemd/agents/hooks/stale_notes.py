"""Telling the model what the workspace has lost of the things that a note cites."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...citations.cited import Citation, citations_in
from ...claude import loading
from ...claude.files import MEMORY_INDEX, as_text, read_or_none
from ...claude.repository import checkout_of
from ...disk.view import Disk
from ...index.read.reader import reader_if_any
from ...locations import default_root, is_within
from ..store_paths import is_own_store
from .answers import UNDECIDED, Answer
from .events import Start, Touch
from .time_limits import need_time

if TYPE_CHECKING:
    from ...citations.staleness import StaleCitation

_HISTORY_SECONDS = 1.5
_MOST_TOLD = 3
_LONGEST_QUOTE = 120


def answer(event: Start | Touch) -> Iterator[Answer]:
    directory = os.path.realpath(event.directory)
    # A worktree is compared with its own HEAD, although it shares the main checkout's memory.
    workspace = checkout_of(directory) or directory
    if isinstance(event, Start):
        citations = _loaded_citations(event.store)
        yield from _answer_about(MEMORY_INDEX, workspace, event.store, MEMORY_INDEX, citations)
    elif _is_of_this_project(event.store, directory):
        citations = citations_in(event.new)
        yield from _answer_about("This note", workspace, event.store, event.note, citations)


def _is_of_this_project(store: str, directory: str) -> bool:
    """Whether it is the session's own, and not that of an agent which serves all projects."""
    is_for_all = is_within(store, f"{default_root()}/agent-memory")
    return not is_for_all and is_own_store(store, directory)


def _loaded_citations(store: str) -> list[Citation]:
    """The citations on those lines of MEMORY.md that a session gets."""
    text = as_text(read_or_none(f"{store}/{MEMORY_INDEX}", follow=True) or b"")
    citations = citations_in(text)
    if not citations:
        return []
    end = loading.load(text).first_dropped
    shown = {line.number: line.text for line in loading.counted_lines(text)}
    return [
        citation
        for citation in citations
        if citation.thing.name in shown.get(citation.line, "") and (not end or citation.line < end)
    ]


def _answer_about(
    subject: str, workspace: str, folder: str, note: str, citations: list[Citation]
) -> Iterator[Answer]:
    """Tell of the stale citations that nobody has dismissed."""
    if not citations:
        return
    from ...citations.fate import Obstacle
    from ...citations.in_git import most_seconds
    from ...citations.staleness import Staleness, may_keep_results

    need_time(most_seconds(_HISTORY_SECONDS))
    with reader_if_any() as reader:
        may_keep = may_keep_results(workspace, reader)
        staleness = Staleness(workspace, Disk(), _HISTORY_SECONDS, may_keep)
        stale = staleness.stale_among(citations, [folder, os.path.dirname(f"{folder}/{note}")])
        stores = reader.stores_in(folder) if reader and stale else []
        if reader and stores:
            from ...checks.dismissed import is_dismissed

            store = stores[0]
            stale = [
                one for one in stale if not is_dismissed(reader, store, one.code, note, one.cause)
            ]
    if stale:
        yield Answer(for_model=_told(subject, stale))
    elif staleness.shortfall and staleness.shortfall.obstacle is Obstacle.LONG_HISTORY:
        yield UNDECIDED


def _told(subject: str, stale: "list[StaleCitation]") -> str:
    from ..quoting import quoted_line

    def quote(text: str) -> str:
        return quoted_line(text, _LONGEST_QUOTE)

    facts = [f"line {one.line} cites {one.clause(quote)}" for one in stale[:_MOST_TOLD]]
    if len(stale) > _MOST_TOLD:
        more = len(stale) - _MOST_TOLD
        facts.append(f"and {more} more (`ccmemd check` with the notes' folder lists them)")
    return (
        f"{subject} may be out of date: {'; '.join(facts)}. "
        "Check the code before you rely on such a line, and edit the line if it is wrong."
    )
