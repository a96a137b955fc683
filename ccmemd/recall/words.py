"""Scoring passages by the question's words."""

import itertools
import re
import sqlite3
import string

from ..search import fts
from ..text.words import FUNCTION_WORDS
from .passages import POSITION_BITS, rows_of

_COMMON = 5000  # passages in scope that have a word
# `redis/postgres` is two words, while `cache.py`, `max_age` and `don't` stay whole.
_SEPARATOR = re.compile(r'[!"#$%&()*+,/:;<=>?@\[\\\]^`{|}~]')


def keywords(question: str) -> list[str]:
    """The words to look for. A run of CJK text may be a whole sentence, so its pairs count."""
    spaced, runs = fts.terms([_SEPARATOR.sub(" ", question)])
    telling = [w for w in spaced if w.strip(string.punctuation).lower() not in FUNCTION_WORDS]
    pairs = [run[start : start + 2] for run in runs for start in range(max(1, len(run) - 1))]
    return ([*telling, *pairs] or spaced)[:40]


def scores(
    connection: sqlite3.Connection, question: str, sources: set[int] | None
) -> dict[int, float]:
    """By row id, the BM25 scores of the passages of these sources that have any of the words."""
    words = keywords(question)
    within = (
        "1" if sources is None else f"rowid >> {POSITION_BITS} IN ({', '.join(map(str, sources))})"
    )
    if not _are_few(connection, sources) and (rows := _worth_scoring(connection, words, within)):
        within = f"+rowid IN ({', '.join(map(str, rows))}) AND rowid >= {min(rows)}"
    query = f"SELECT rowid, -bm25(words) FROM words(?) WHERE {within}"
    return dict(connection.execute(query, [fts.query(words, any_word=True)]))


def _are_few(connection: sqlite3.Connection, sources: set[int] | None) -> bool:
    """Whether they have too few passages for any word to be common."""
    if sources is None or len(sources) > _COMMON:
        return False
    query = "SELECT count(*) FROM passages WHERE id BETWEEN ? AND ?"
    sizes = (connection.execute(query, rows_of(source)).fetchone()[0] for source in sources)
    return all(total < _COMMON for total in itertools.accumulate(sizes))


def _worth_scoring(
    connection: sqlite3.Connection, words: list[str], within: str
) -> set[int] | None:
    """None for all matches. Scoring is what takes the time, so a common word brings in only the
    passages that were indexed last, and those that have the other common words too.
    """
    query = f"SELECT rowid FROM words(?) WHERE {within} ORDER BY rowid DESC LIMIT {_COMMON}"

    def latest(*every: str) -> list[int]:
        return [row for (row,) in connection.execute(query, [fts.query(every)])]

    matches = {word: latest(word) for word in words}
    if not (common := [word for word, rows in matches.items() if len(rows) == _COMMON]):
        return None
    return set(latest(*common) if len(common) > 1 else ()).union(*matches.values())
