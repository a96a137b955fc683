"""Ordering passages by their words, their meaning and what was said around them."""

import math
from collections.abc import Callable, Iterable

from ..search import fts
from ..sessions.model import Role
from ..text.times import DAY, elapsed
from .found import Passage
from .passages import NOTE, source_of
from .period import NamedPeriod

# The weights were chosen with benchmarks/recall_quality.py.
_CANDIDATES = 300
_WITH_NEIGHBOURS = 40  # of the best candidates
_CONTRAST = 1.5  # a power, so that one good match counts for more than several poor ones
_MEANING = 0.8  # against 1 for words
_UNRELATED, _RELATED = 0.1, 0.2  # cosines: what counts for nothing, and what the best must reach
_NEIGHBOURS = {-2: 0.2, -1: 0.25, 1: 0.25, 2: 0.2}  # the share of their scores that a passage gets
_ANSWER = 0.4  # the same, of a question just before it
_SAME_SOURCE = 0.5  # and of the best score in its session or note
_IN_PERIOD = 3  # times the score, for what was said on the days that the question names
_FEWEST_WORDS = 6  # for a passage to be worth showing on its neighbours' merit alone
_FULL_LENGTH = 200  # characters
_WEAKEST = 0.2  # of the best score; anything weaker would only use up the budget
_HALF_LIFE = 180 * DAY
_QUESTION_MARKS = ("?", "？")


def rank(
    words: dict[int, float],
    cosines: dict[int, float],
    period: NamedPeriod,
    read: Callable[[Iterable[int]], dict[int, Passage]],
) -> list[Passage]:
    """Best first. The scores are by row id."""
    own = _scaled(words, 0)
    if max(cosines.values(), default=0) >= _RELATED:
        for row, score in _scaled(cosines, max(_UNRELATED, min(cosines.values()) - 0.01)).items():
            own[row] = own.get(row, 0) + _MEANING * score
    passages = _best(own, read)
    best = sorted(passages, key=own.__getitem__, reverse=True)
    near = {row + step for row in best[:_WITH_NEIGHBOURS] for step in _NEIGHBOURS}
    passages |= read(near - passages.keys())
    of_source = {source_of(row): own[row] for row in reversed(best)}
    scores = {
        row: (_in_context(row, own, passages) + _SAME_SOURCE * of_source[source_of(row)])
        * _weight(passage)
        for row, passage in passages.items()
        if row in own or _adds_to_a_match(passage, own, passages)
    }
    # Taken first, so that a date, which may be misremembered, only reorders and adds.
    floor = max(scores.values(), default=0) * _WEAKEST
    for row in scores:
        if period.holds(passages[row].at or 0):
            scores[row] *= _IN_PERIOD
    return _distinct({row: score for row, score in scores.items() if score >= floor}, passages)


def _scaled(scores: dict[int, float], floor: float) -> dict[int, float]:
    """From 0 at the floor to 1 for the best."""
    span = max(scores.values(), default=0) - floor
    return {row: ((s - floor) / span) ** _CONTRAST for row, s in scores.items() if s > floor}


def _best(
    own: dict[int, float], read: Callable[[Iterable[int]], dict[int, Passage]]
) -> dict[int, Passage]:
    """It reads on past rows that are out of scope or repeat a text, which may be most."""
    rows = sorted(own, key=own.__getitem__, reverse=True)
    passages: dict[int, Passage] = {}
    for start in range(0, len(rows), _CANDIDATES):
        passages |= read(rows[start : start + _CANDIDATES])
        if len({passage.text for passage in passages.values()}) >= _CANDIDATES // 2:
            break
    return passages


def _in_context(row: int, own: dict[int, float], passages: dict[int, Passage]) -> float:
    """A question counts for less than what follows it."""
    shares = _NEIGHBOURS | {0: 0.5 if passages[row].text.endswith(_QUESTION_MARKS) else 1}
    if row - 1 in passages and any(mark in passages[row - 1].text for mark in _QUESTION_MARKS):
        shares[-1] = _ANSWER
    return sum(share * own.get(row + step, 0) for step, share in shares.items())


def _adds_to_a_match(passage: Passage, own: dict[int, float], passages: dict[int, Passage]) -> bool:
    """A reply often has none of the question's words. Prompts in a row need have no connection."""
    rows = (passage.row_id + step for step in _NEIGHBOURS)
    roles = {passage.role, *(passages[row].role for row in rows if row in own and row in passages)}
    return roles != {Role.USER} and len(set(fts.searchable(passage.text).split())) >= _FEWEST_WORDS


def _distinct(scores: dict[int, float], passages: dict[int, Passage]) -> list[Passage]:
    """A resumed or forked session repeats what was said before."""
    distinct: dict[str, Passage] = {}
    for row_id in sorted(scores, key=scores.__getitem__, reverse=True):
        distinct.setdefault(" ".join(passages[row_id].text.split()), passages[row_id])
    return list(distinct.values())


def _weight(passage: Passage) -> float:
    """Notes and recent passages count more. Announcements count less."""
    # An agent's message that ends in a colon only announces a tool call.
    is_lead_up = passage.role != Role.USER and passage.text.endswith(":")
    worth = 1.25 if passage.role == NOTE else 0.5 if is_lead_up else 1
    # BM25 favours the shortest passages, which say the least.
    worth *= math.pow(min(len(passage.text), _FULL_LENGTH), 0.15)
    return worth * float(0.8 + 0.2 * 0.5 ** (elapsed(passage.at or 0) / _HALF_LIFE))
