"""Finding the passages that hold a question's words."""

import bisect
import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection

from .question import Question, Term
from .rows import POSITION_BITS

_RARITY = 1.3  # a power, so that one rare word outweighs a few ordinary ones
_COMMON = 3000  # passages in scope that have a term

Terms = int  # a set of the question's terms, with a bit for each


class WordMatches:
    """Which of the question's terms each passage holds, and what any set of them is worth.

    A common term brings in only the newest passages, and those that have the other common terms
    too. It still counts for a passage that another term brought in.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        question: Question,
        sources: Collection[int] | None,
        hidden: Collection[int] = (),
    ) -> None:
        self._connection = connection
        self._in_scope = _in_scope(sources, hidden)
        self._weights: list[float] = []
        self._worths: dict[Terms, float] = {}
        self._terms = {1 << number: term for number, term in enumerate(question.terms)}
        self.held: dict[int, Terms] = defaultdict(int)  # by row
        self.unknown: list[Term] = []  # the words that no passage has
        self.identifiers = sum(bit for bit, term in self._terms.items() if term.is_identifier)
        total = _passages_of(connection, sources)
        common = {}  # the oldest row that each of them has brought in
        for bit, term in self._terms.items():
            rows = self._newest(term.match)
            self._note(rows, bit)
            count = len(rows)
            if count == _COMMON:
                common[bit] = rows[-1]
                count = self._count(term.match)
            if term.word and not count:
                self.unknown.append(term)
            # BM25's inverse document frequency, within the scope.
            rarity = math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
            self._weights.append(term.weight * rarity**_RARITY)
        self._complete(common)

    def best_share(self) -> float:
        """The largest share of the question's words that one passage holds."""
        words = sum(bit for bit, term in self._terms.items() if term.word)
        counts = ((terms & words).bit_count() for terms in set(self.held.values()))
        return max(counts, default=0) / words.bit_count() if words else 1

    def worth(self, terms: Terms) -> float:
        if terms not in self._worths:
            weights = enumerate(self._weights)
            self._worths[terms] = sum(weight for number, weight in weights if terms >> number & 1)
        return self._worths[terms]

    def _complete(self, common: dict[Terms, int]) -> None:
        """Note each common term in the passages that are older than those it has brought in."""
        if not common:
            return
        words = [f"({self._terms[bit].match})" for bit in common if self._terms[bit].word]
        if len(words) > 1:
            self._note(self._newest(" AND ".join(words)), 0)
        rows = sorted(self.held)
        for bit, oldest in common.items():
            older = rows[: bisect.bisect_left(rows, oldest)]
            if older:
                query = f"""SELECT rowid FROM words(?)
                    WHERE rowid BETWEEN {older[0]} AND {older[-1]}
                    AND +rowid IN (SELECT value FROM json_each(?))"""
                self._note(self._rows(query, [self._terms[bit].match, json.dumps(older)]), bit)

    def _note(self, rows: list[int], terms: Terms) -> None:
        held = self.held
        for row in rows:
            held[row] |= terms

    def _newest(self, match: str) -> list[int]:
        query = f"SELECT rowid FROM words(?) WHERE {self._in_scope} ORDER BY rowid DESC"
        return self._rows(f"{query} LIMIT {_COMMON}", [match])

    def _count(self, match: str) -> int:
        query = f"SELECT count(*) FROM words(?) WHERE {self._in_scope}"
        return int(self._connection.execute(query, [match]).fetchone()[0])

    def _rows(self, query: str, values: list[str]) -> list[int]:
        return [row for (row,) in self._connection.execute(query, values)]


def _in_scope(sources: Collection[int] | None, hidden: Collection[int]) -> str:
    """An SQL condition on `rowid`."""
    conditions = ["1"]
    if sources is not None:
        conditions.append(f"rowid >> {POSITION_BITS} IN ({', '.join(map(str, sources))})")
    if hidden:
        conditions.append(f"+rowid NOT IN ({', '.join(map(str, hidden))})")
    return " AND ".join(conditions)


def _passages_of(connection: sqlite3.Connection, sources: Collection[int] | None) -> int:
    if sources is None:
        return int(connection.execute("SELECT total(size) FROM sources").fetchone()[0])
    query = "SELECT total(size) FROM sources WHERE id IN (SELECT value FROM json_each(?))"
    return int(connection.execute(query, [json.dumps(list(sources))]).fetchone()[0])
