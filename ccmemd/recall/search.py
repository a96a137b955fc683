"""Finding the passages that answer a question, and those around one."""

import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from .. import config
from ..errors import Failure
from ..index.read import Reader
from ..sessions.model import Role
from ..sessions.scope import Scope
from ..text.display import count, printable, shorten
from ..text.remedy import Remedy
from . import absence, tables
from .absence import Prospect
from .found import Passage, PassagesInScope
from .question import Question
from .ranking import Ranking
from .rows import source_of
from .words import WordMatches

_FARTHEST = 100  # passages on each side
_FARTHEST_FIX = 12  # passages after an error
_ERRORS_WITH_A_FIX = 2
_MOST_PROBLEMS = 3
_FEW = 3  # passages


class Recalled(NamedTuple):
    passages: list[Passage]  # best first
    unknown_words: tuple[str, ...] = ()  # those of the question that are in no passage
    is_far: bool = False  # no passage is close in meaning, or has all the words
    unread: int = 0  # logs that a first index has not reached yet
    warnings: tuple[str, ...] = ()


def find(
    reader: Reader,
    question: Question,
    scope: Scope,
    hidden_since: Mapping[str, float] | None = None,
    *,
    waits: bool = True,
) -> Recalled:
    """`hidden_since` is as `PassagesInScope` takes it, and `waits` as `tables.current` does."""
    with tables.current(reader, waits=waits) as (connection, caught_up):
        warnings = _folded(caught_up.problems)
        within = PassagesInScope(connection, reader, scope, hidden_since)
        words = WordMatches(connection, question, within.sources, within.hidden)
        model = config.load().recall_model
        try:
            cosines = _cosines(connection, model, question, within) if model else {}
        except Failure as failure:
            cosines = {}
            advice = " ".join(map(str, failure.advice))
            warnings.append(f"Searched by words alone: {failure.cause}. {advice}")
        ranked = Ranking(question, within, words, cosines).best_first()
        passages = _with_fixes(ranked, within)
        # What has no vector yet may be close all the same.
        can_tell = cosines and _are_embedded(connection, model, ranked[:_FEW])
    if within.unplaced:
        unplaced = count(within.unplaced, "session")
        warnings.insert(0, f"Not searched: {unplaced} with no recorded folder.")
    found = Recalled(passages, unread=caught_up.unread_logs, warnings=tuple(warnings))
    if found.unread:
        return found
    found = found._replace(unknown_words=tuple(term.word for term in words.unknown))
    prospect = absence.prospect(words, max(cosines.values()) if can_tell else None)
    if prospect in (Prospect.POOR, Prospect.NONE) or not passages:
        # Nobody can mend such records, so they are news only if the answer may be among them.
        found = found._replace(warnings=(*warnings, *_folded(list(caught_up.damage.values()))))
    if prospect is Prospect.POOR:
        return found._replace(passages=passages[:_FEW], is_far=True)
    return found._replace(passages=[]) if prospect is Prospect.NONE else found


def surrounding(reader: Reader, passage_id: str, scope: Scope, *, waits: bool = True) -> Recalled:
    """The passage, then the others of its session or note, nearest first."""
    with tables.current(reader, waits=waits) as (connection, _):
        within = PassagesInScope(connection, reader, scope)
        middle = within.named(printable(passage_id.strip("[]` \n").lower()))
        if not middle:
            raise Failure(
                f"no passage in scope has the id {printable(shorten(passage_id, 40))}",
                "Give an id that recall printed in brackets, with the same scope.",
            )
        rows = range(middle.row - _FARTHEST, middle.row + _FARTHEST + 1)
        near = within.read(row for row in rows if source_of(row) == source_of(middle.row))
    order = sorted(near, key=lambda row: (abs(row - middle.row), -row))
    return Recalled([near[row] for row in order])


def _folded(problems: list[str]) -> list[str]:
    """The problems with logs, in so few lines that they do not bury the answer."""
    if len(problems) <= _MOST_PROBLEMS:
        return list(problems)
    advice = Remedy(f"{len(problems)} problems with logs. To list them", ("sessions",))
    return [str(advice)]


def _cosines(
    connection: sqlite3.Connection, model: str, question: Question, within: PassagesInScope
) -> dict[int, float]:
    from . import meaning

    cosines = meaning.similar(connection, model, question.text, within.sources)
    return {row: cosine for row, cosine in cosines.items() if row not in within.hidden}


def _are_embedded(connection: sqlite3.Connection, model: str, passages: list[Passage]) -> bool:
    from . import meaning

    return meaning.are_embedded(connection, model, [passage.row for passage in passages])


def _with_fixes(ranked: list[Passage], within: PassagesInScope) -> list[Passage]:
    """Put after each of the best errors the command that succeeded next."""
    errors = [passage for passage in ranked if passage.role == Role.ERROR][:_ERRORS_WITH_A_FIX]
    fixes = {error.row: _fix_of(error, within) for error in errors}
    by_text: dict[str, Passage] = {}
    for passage in ranked:
        for one in filter(None, (passage, fixes.get(passage.row))):
            by_text.setdefault(one.text, one)
    return list(by_text.values())


def _fix_of(error: Passage, within: PassagesInScope) -> Passage | None:
    """Of the commands that succeeded soon after, the first that is like the failed one, if any is.

    Others are often only a look around.
    """
    later = within.read(range(error.row + 1, error.row + _FARTHEST_FIX + 1))
    commands = [later[row] for row in sorted(later) if later[row].role == Role.COMMAND]
    failed = set(error.text.partition("\n")[0].split())
    for command in commands:
        if 2 * len(failed.intersection(command.text.split())) >= len(failed):
            return command
    return commands[0] if commands else None
