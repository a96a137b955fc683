"""Which lines two texts have in common, for every diff and merge."""

import itertools
from collections.abc import Hashable, Sequence
from typing import NamedTuple

_MOST_PAIRS = 1_000_000_000  # of lines; comparing them takes a bit of memory for each


class Replacement(NamedTuple):
    """The positions of some old lines, and of the new lines that stand in their place."""

    old: range
    new: range


def replacements(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Replacement]:
    """Each run of lines that differs, in order. Either side of one may be empty."""
    anchors = [(-1, -1), *common_positions(old, new), (len(old), len(new))]
    found = []
    for (old_above, new_above), (old_below, new_below) in itertools.pairwise(anchors):
        if old_below - old_above > 1 or new_below - new_above > 1:
            found.append(
                Replacement(range(old_above + 1, old_below), range(new_above + 1, new_below))
            )
    return found


def common_positions(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The position in each of every element of their longest common subsequence.

    Of sequences that are too long to compare, only the common beginning and end count.
    """
    if not new or old == new[: len(old)]:  # the usual changes: made, deleted or added to
        return [(n, n) for n in range(min(len(old), len(new)))]
    shared = set(old).intersection(new)
    numbers = {value: number for number, value in enumerate(dict.fromkeys(old))}
    old_at = [position for position, value in enumerate(old) if value in shared]
    new_at = [position for position, value in enumerate(new) if value in shared]
    left = [numbers[old[position]] for position in old_at]
    right = [numbers[new[position]] for position in new_at]
    head = _common_length(left, right)
    tail = _common_length(left[head:][::-1], right[head:][::-1])
    pairs = [(n, n) for n in range(head)]
    left_middle = left[head : len(left) - tail]
    right_middle = right[head : len(right) - tail]
    if 0 < len(left_middle) * len(right_middle) <= _MOST_PAIRS:
        # It is slow to import, and few changes need it. difflib takes cubic time on some lists.
        from rapidfuzz.distance import LCSseq

        # With the arguments in this order, it chooses among equally long ones as git does.
        for block in LCSseq.editops(right_middle, left_middle).as_matching_blocks():
            pairs += [(head + block.b + n, head + block.a + n) for n in range(block.size)]
    pairs += [(n, n) for n in range(-tail, 0)]
    return [(old_at[one], new_at[other]) for one, other in pairs]


def _common_length(one: list[int], other: list[int]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
