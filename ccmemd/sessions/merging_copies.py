"""Joining a kept copy with a new reading of its transcript, so that the copy loses nothing."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from .model import Fact


class MergedCopy(NamedTuple):
    facts: list[Fact]
    has_more: bool  # it holds messages that the new reading lacks


def merged(old: Iterable[Fact], new: Iterable[Fact], read_before: int = 0) -> MergedCopy:
    """The old facts, rewound or not as the new ones say, and then those that only are new.

    The first `read_before` new facts were copied once. If `forget --text` took one out since, it
    stays out: a message left a blank in its place, and a title left nothing.
    """
    facts = list(old)
    unmatched: dict[Fact, deque[int]] = defaultdict(deque)
    for position, fact in enumerate(facts):
        unmatched[fact._replace(is_rewound=False)].append(position)
    added = []
    for number, fact in enumerate(new):
        if positions := unmatched.get(fact._replace(is_rewound=False)):
            facts[positions.popleft()] = fact
        else:
            added.append((fact, number < read_before))
    for fact, was_read in added:
        if was_read and (blanks := unmatched.get(Fact(at=fact.at, cwd=fact.cwd))):
            blanks.popleft()
        elif not (was_read and fact.title):
            facts.append(fact)
    missing = (facts[position] for positions in unmatched.values() for position in positions)
    return MergedCopy(facts, any(fact.text and not fact.is_rewound for fact in missing))
