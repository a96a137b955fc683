"""Finding the passages that answer a question, and those around one."""

from typing import NamedTuple

from .. import config
from ..errors import Failure
from ..index.read import Reader
from ..search import fts
from ..sessions.scope import Scope
from ..text.display import count, printable, shorten
from . import ranking, tables, words
from .found import Passage, PassagesInScope
from .passages import source_of
from .period import NamedPeriod

_FARTHEST = 100  # passages on each side


class RankedPassages(NamedTuple):
    passages: list[Passage]  # best first
    warnings: list[str]


def find(reader: Reader, question: str, scope: Scope) -> RankedPassages:
    with tables.open_tables() as connection:
        warnings = tables.catch_up(connection, reader)
        within = PassagesInScope(connection, reader, scope)
        by_words, cosines = words.scores(connection, question, within.sources), {}
        if model := config.load().recall_model:
            from . import meaning

            try:
                cosines = meaning.similar(
                    connection, model, fts.normalised(question), within.sources
                )
            except Failure as failure:
                advice = " ".join(map(str, failure.advice))
                warnings.append(f"Searched by words alone: {failure.cause}. {advice}")
        passages = ranking.rank(by_words, cosines, NamedPeriod(question), within.read)
    if within.unplaced:
        warnings.insert(
            0, f"Not searched: {count(within.unplaced, 'session')} with no recorded folder."
        )
    return RankedPassages(passages, warnings)


def surrounding(reader: Reader, passage_id: str, scope: Scope) -> list[Passage]:
    """The passage, then the others of its session or note, nearest first."""
    with tables.open_tables() as connection:
        tables.catch_up(connection, reader)
        within = PassagesInScope(connection, reader, scope)
        if not (middle := within.named(passage_id.strip("[]` \n").lower())):
            raise Failure(
                f"no passage in scope has the id {printable(shorten(passage_id, 40))}",
                "Give an id that recall printed in brackets, with the same scope.",
            )
        at = middle.row_id
        rows = range(at - _FARTHEST, at + _FARTHEST + 1)
        near = within.read(row for row in rows if source_of(row) == source_of(at))
    order = sorted(near, key=lambda row: (abs(row - at), -row))
    return [near[row] for row in order]
