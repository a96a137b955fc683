"""Joining a kept copy with a new reading of its transcript, so that the copy loses nothing."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from .model import Fact


class NewFact(NamedTuple):
    fact: Fact
    may_have_been_kept: bool = False  # by an earlier reading


class MergedCopy(NamedTuple):
    facts: list[Fact]
    has_more: bool  # it holds turns that the new reading lacks
    has_blanks: bool  # in the place of turns that were forgotten


def merged(old: list[Fact], new: Iterable[NewFact]) -> MergedCopy:
    """The old facts, taken back or not as the new ones say, and among them those that are new.

    A new fact goes before the next one that both have, or else at the end. What `forget --text`
    took out stays out even where no key was recorded for it, as by release 1.1: a message left a
    blank in its place, and a title left nothing.
    """
    facts = list(old)
    unmatched: dict[Fact, deque[int]] = defaultdict(deque)
    for position, fact in enumerate(facts):
        unmatched[_identity(fact)].append(position)
    added_before: dict[int, list[NewFact]] = defaultdict(list)
    added: list[NewFact] = []
    for one in new:
        positions = unmatched.get(_identity(one.fact))
        if positions:
            position = positions.popleft()
            facts[position] = one.fact
            added_before[position] = added
            added = []
        else:
            added.append(one)
    added_before[len(facts)] = added

    blanked: list[int] = []

    def was_forgotten(one: NewFact) -> bool:
        blanks = unmatched.get(Fact(at=one.fact.at, cwd=one.fact.cwd))
        if one.may_have_been_kept and blanks:
            blanked.append(blanks.popleft())
            return True
        return one.may_have_been_kept and bool(one.fact.title)

    joined = []
    for position in range(len(facts) + 1):
        joined += [one.fact for one in added_before.get(position, ()) if not was_forgotten(one)]
        joined += facts[position : position + 1]
    missing = (facts[position] for positions in unmatched.values() for position in positions)
    has_more = any(fact.text and not fact.is_taken_back for fact in missing)
    return MergedCopy(joined, has_more, bool(blanked))


def _identity(fact: Fact) -> Fact:
    """The fact without what a later reading, or a later format, may say otherwise."""
    return fact._replace(is_taken_back=False, is_headless=False, store="")
