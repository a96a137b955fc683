"""Ordering passages by their words, their meaning, their kind and what was said around them."""

import math
import re
from collections import defaultdict

from ..search import fts
from ..sessions.model import DIALOGUE, Role
from ..text.times import DAY, elapsed
from . import drafts
from .drafts import NOTE
from .found import Passage, PassagesInScope
from .question import Question
from .rows import rows_of, source_of
from .words import Terms, WordMatches

# The weights were chosen with benchmarks/recall_work.py and benchmarks/recall_locomo.py.
_CANDIDATES = 300
_SIFTED_BY_ROLE = 2000
_WITH_NEIGHBOURS = 40  # of the best candidates
_COMPARED = 50  # of the best passages, each with every other
_CONTRAST = 1.5  # a power, so that one good match counts for more than several poor ones

# What a word counts for that a passage lacks, if it stands nearby.
_NEXT_TO_IT = 0.4
_TWO_AWAY = 0.35
_IN_QUESTION_BEFORE = 0.7
_IN_PROMPT = 0.3  # of its turn
_IN_OPENING = 0.2  # the first passage of its source, which also has the project's name

_MEANING = 0.8  # against 1 for words
_MEANING_NEARBY = 0.2  # the share that a passage gets of each neighbour's
_UNRELATED = 0.1  # a cosine that counts for nothing
_RELATED = 0.2  # the cosine that the best must reach
_STRETCH = 12  # passages
_SAME_STRETCH = 0.3  # the share that a passage gets of the best score in its stretch or the next

# These multiply a score.
_ROLES: dict[str, float] = {
    NOTE: 1.25,
    Role.SUBAGENT: 0.8,
    Role.SUMMARY: 0.8,
    Role.COMMAND: 0.8,
    Role.EDIT: 0.7,
    Role.ERROR: 0.85,
    Role.OUTPUT: 0.85,
}
_ASKED_FOR = 2.2  # the kind of passage that the question asks for
_HEADLESS = 0.5
_IN_PERIOD = 3  # from the days that the question names
_LEAD_UP = 0.5  # it only announces a tool call
_QUESTION = 0.75  # it asks, and so is no answer
_REPETITION = 0.5  # for each better passage that is much like it

_LENGTH_POWER = 0.1  # a short passage says little, and a long one holds more words by chance
_ALIKE = 0.6  # the share of their words that two passages have in common
_FEWEST_WORDS = 6  # for a passage to be worth showing on its neighbours' merit alone
_FULL_LENGTH = 150  # characters
_WEAKEST = 0.12  # of the best score; anything weaker would only use up the budget
_HALF_LIFE = 180 * DAY
_QUESTION_MARKS = ("?", "？")


class Ranking:
    def __init__(
        self,
        question: Question,
        within: PassagesInScope,
        words: WordMatches,
        cosines: dict[int, float],
    ) -> None:
        self._question = question
        self._within = within
        self._words = words
        self._meaning = _scaled(cosines)
        self._headless = within.headless_sources()
        self._best_worth = max(map(words.worth, set(words.held.values())), default=0) or 1
        self._passages: dict[int, Passage] = {}

    def best_first(self) -> list[Passage]:
        self._read_candidates()
        relevance = {
            row: self._relevance(passage)
            for row, passage in self._passages.items()
            if self._is_a_match(row) or self._adds_to_a_match(passage)
        }
        best_in: dict[int, float] = defaultdict(float)  # by stretch
        for row, own in relevance.items():
            best_in[row // _STRETCH] = max(best_in[row // _STRETCH], own)
        scores = {}
        for row, own in relevance.items():
            best_near = max(best_in[row // _STRETCH + step] for step in (-1, 0, 1))
            scores[row] = (own + _SAME_STRETCH * best_near) * self._weight(self._passages[row])
        # Taken first, so that a date, which may be misremembered, only reorders and adds.
        floor = max(scores.values(), default=0) * _WEAKEST
        kept = []
        for row, score in scores.items():
            passage = self._passages[row]
            if self._question.period.holds(passage.at or 0):
                score *= _IN_PERIOD
            if score >= floor or self._held(row) & self._words.identifiers:
                kept.append((score, passage))
        return _varied(kept)

    def _read_candidates(self) -> None:
        """Read the best matches and their neighbours.

        It reads on past rows that are out of scope or repeat a text, which may be most.
        """
        rows = self._roughly_ordered()
        for start in range(0, len(rows), _CANDIDATES):
            self._passages |= self._within.read(rows[start : start + _CANDIDATES])
            if len({passage.text for passage in self._passages.values()}) >= _CANDIDATES // 2:
                break
        best = [row for row in rows if row in self._passages][:_WITH_NEIGHBOURS]
        near = {row + step for row in best for step in (-2, -1, 1, 2)}
        self._passages |= self._within.read(near - self._passages.keys())

    def _roughly_ordered(self) -> list[int]:
        """Every match, by what can be known without reading it. Of equals, the newest is first."""
        held = self._words.held
        by_terms = {terms: self._by_words(self._words.worth(terms)) for terms in set(held.values())}
        scores = {row: by_terms[terms] for row, terms in held.items()}
        for row, score in self._meaning.items():
            scores[row] = scores.get(row, 0) + _MEANING * score
        if self._headless:
            for row in scores:
                if source_of(row) in self._headless:
                    scores[row] *= _HEADLESS
        rows = sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
        if self._question.roles:
            for row, role in self._within.roles(rows[:_SIFTED_BY_ROLE]).items():
                if role in self._question.roles:
                    scores[row] *= _ASKED_FOR
            rows.sort(key=scores.__getitem__, reverse=True)
        return rows

    def _held(self, row: int) -> Terms:
        return self._words.held.get(row, 0)

    def _is_a_match(self, row: int) -> bool:
        return row in self._words.held or row in self._meaning

    def _by_words(self, worth: float) -> float:
        return math.pow(worth / self._best_worth, _CONTRAST)

    def _relevance(self, passage: Passage) -> float:
        """Each word counts once, by the nearest place in which it stands."""
        row = passage.row
        before = self._passages.get(row - 1)
        follows_a_question = before and any(mark in before.text for mark in _QUESTION_MARKS)
        places = (
            (1, self._held(row)),
            (_IN_QUESTION_BEFORE, self._held(row - 1) if follows_a_question else 0),
            (_NEXT_TO_IT, self._held(row - 1) | self._held(row + 1)),
            (_TWO_AWAY, self._held(row - 2) | self._held(row + 2)),
            (_IN_PROMPT, self._held(passage.prompt_row)),
            (_IN_OPENING, self._held(rows_of(source_of(row))[0])),
        )
        worth = 0.0
        counted = 0
        for share, terms in places:
            worth += share * self._words.worth(terms & ~counted)
            counted |= terms
        nearby = sum(self._meaning.get(row + step, 0) for step in (-2, -1, 1, 2))
        meaning = self._meaning.get(row, 0) + _MEANING_NEARBY * nearby
        return self._by_words(worth) + _MEANING * meaning

    def _adds_to_a_match(self, passage: Passage) -> bool:
        """A reply often has none of the question's words. Prompts in a row need be no exchange."""
        rows = (passage.row + step for step in (-2, -1, 1, 2))
        matches = (self._passages.get(row) for row in rows if self._is_a_match(row))
        roles = {passage.role, *(match.role for match in matches if match)}
        if passage.role in self._question.roles - DIALOGUE:
            return True
        words = set(fts.searchable(passage.text).split())
        return roles != {Role.USER} and len(words) >= _FEWEST_WORDS

    def _weight(self, passage: Passage) -> float:
        """What a passage counts for, whatever the question's words."""
        weight = _ROLES.get(passage.role, 1)
        if passage.role in self._question.roles:
            weight *= _ASKED_FOR
        elif passage.text.endswith(_QUESTION_MARKS):
            weight *= _QUESTION
        if source_of(passage.row) in self._headless:
            weight *= _HEADLESS
        if passage.role in (Role.AGENT, Role.SUBAGENT) and passage.text.endswith(":"):
            weight *= _LEAD_UP
        length = len(passage.text) / _FULL_LENGTH
        if length > 1:
            weight *= math.pow(length, -_LENGTH_POWER)
        elif passage.role not in (Role.COMMAND, Role.EDIT):
            weight *= math.pow(length, _LENGTH_POWER)
        return weight * (0.8 + 0.2 * math.pow(0.5, elapsed(passage.at or 0) / _HALF_LIFE))


def _scaled(cosines: dict[int, float]) -> dict[int, float]:
    """From 0 for the farthest to 1 for the nearest."""
    best = max(cosines.values(), default=0)
    if best < _RELATED:
        return {}
    floor = max(_UNRELATED, min(cosines.values()) - 0.01)
    return {
        row: math.pow((cosine - floor) / (best - floor), _CONTRAST)
        for row, cosine in cosines.items()
        if cosine > floor
    }


def _varied(scored: list[tuple[float, Passage]]) -> list[Passage]:
    """Best first. A text comes once, and one that is much like better ones goes further down."""
    distinct: dict[str, tuple[float, Passage]] = {}
    for score, passage in sorted(scored, key=lambda pair: (pair[0], pair[1].row), reverse=True):
        distinct.setdefault(" ".join(passage.text.split()), (score, passage))
    ordered = list(distinct.values())
    earlier: list[set[str]] = []
    lowered = []
    for score, passage in ordered[:_COMPARED]:
        words = _vocabulary(passage)
        repeats = sum(_are_alike(words, other) for other in earlier)
        lowered.append((score * _REPETITION**repeats, passage))
        earlier.append(words)
    lowered.sort(key=lambda pair: pair[0], reverse=True)
    return [passage for _, passage in lowered + ordered[_COMPARED:]]


def _are_alike(first: set[str], second: set[str]) -> bool:
    shared = len(first & second)
    return shared > _ALIKE * (len(first) + len(second) - shared)


def _vocabulary(passage: Passage) -> set[str]:
    """A passage's words. Edits of one file count as the same."""
    if passage.role == Role.EDIT:
        return {drafts.file_of(passage.text)}
    return set(re.findall(r"\w+", fts.searchable(passage.text).lower()))
