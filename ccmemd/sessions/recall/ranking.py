"""Ordering passages by their words, their meaning and what was said around them."""

import heapq
from collections.abc import Callable, Iterable

from ...text.times import DAY, elapsed
from ..model import Role
from .found import Passage
from .passages import NOTE

_CANDIDATES = 300
_WEAKEST = 0.2  # of the best score; anything weaker would only use up the budget
_HALF_LIFE = 180 * DAY


def rank(
    words: dict[int, float],
    cosines: dict[int, float],
    read: Callable[[Iterable[int]], dict[int, Passage]],
) -> list[Passage]:
    """Best first. The scores are by row id."""
    passages = read(heapq.nlargest(_CANDIDATES, words, key=words.__getitem__))
    return _distinct({p.row_id: words[p.row_id] * _weight(p) for p in passages.values()}, passages)


def _distinct(scores: dict[int, float], passages: dict[int, Passage]) -> list[Passage]:
    """A resumed or forked session repeats what was said before."""
    floor = max(scores.values(), default=0) * _WEAKEST
    distinct: dict[str, Passage] = {}
    for row_id in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[row_id] >= floor:
            distinct.setdefault(" ".join(passages[row_id].text.split()), passages[row_id])
    return list(distinct.values())


def _weight(passage: Passage) -> float:
    """Notes and recent passages count more. Questions and announcements count less."""
    # An agent's message that ends in a colon only announces a tool call.
    is_lead_up = passage.text.endswith(("?", "？") if passage.role == Role.USER else ":")
    worth = 1.25 if passage.role == NOTE else 0.5 if is_lead_up else 1
    return worth * float(0.8 + 0.2 * 0.5 ** (elapsed(passage.at or 0) / _HALF_LIFE))
