"""Scoring passages by the question's words."""

import json
import re
import sqlite3
import string

from ...search import fts
from ..chunking import FUNCTION_WORDS
from .passages import POSITION_BITS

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
    """By row id, the BM25 score of each passage of these sources that has any of the words."""
    query = "SELECT rowid, -bm25(words) FROM words(?)"
    values = [fts.query(keywords(question), any_word=True)]
    if sources is not None:
        query += f" WHERE rowid >> {POSITION_BITS} IN (SELECT value FROM json_each(?))"
        values.append(json.dumps(list(sources)))
    return dict(connection.execute(query, values))
