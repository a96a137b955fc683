"""The order in which the parts of a MEMORY.md that is too long leave it."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from ..claude.memory_index import Part, PartKind

_NEWEST = 10  # entries, which stay for as long as anything does
_SHORT_SECTION = 15  # parts
_LARGE = 1 / 3  # of the room in MEMORY.md
# The ranks of short sections. The lowest leaves first.
_MOSTLY_FACTS = 0
_MOSTLY_GUIDANCE = 1
_WITHOUT_NOTES = 2


class Candidate(NamedTuple):
    """A part that may be moved out of MEMORY.md."""

    part: Part
    section: int  # the line on which its section begins
    size: float  # its share of the room in MEMORY.md
    written_at: int  # the mtime of its newest note; with no note, that of the entry above it
    has_note: bool
    is_feedback: bool
    is_dead: bool  # it leads only to notes that are not there


def eviction_order(candidates: Sequence[Candidate]) -> list[list[Part]]:
    """Groups of parts that leave together, the least wanted first."""
    dead = [one for one in candidates if one.is_dead]
    huge = [one for one in candidates if not one.is_dead and one.size > _LARGE]
    others = [one for one in candidates if not one.is_dead and one.size <= _LARGE]
    opening = _opening(others)
    rest = others[len(opening) :]
    listings = [one for one in rest if one.part.is_listing]
    newest = set(heapq.nlargest(_NEWEST, listings, key=_age))

    sections: dict[int, list[Candidate]] = {}
    for one in rest:
        sections.setdefault(one.section, []).append(one)
    long = [section for section in sections.values() if not _is_short(section)]
    short = [section for section in sections.values() if _is_short(section)]
    short.sort(key=lambda section: _worth_of_section(section, newest))
    last = [one for section in long for one in section if one in newest]

    groups = [dead]
    groups += [[one] for one in (*huge, *_from_the_longest(long, newest))]
    groups += short
    groups += [[one] for one in (*sorted(last, key=_age), *reversed(opening))]
    return [[one.part for one in group] for group in groups if group]


def _opening(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The prose above the first entry, such as a banner, as far as it is of modest size.

    If it ends inside a short section, the rest of that section belongs to it.
    """
    opening = []
    size = 0.0
    for one in candidates:
        size += one.size
        if one.part.kind is not PartKind.PROSE or size > _LARGE:
            break
        opening.append(one)
    if not opening:
        return opening
    section = [one for one in candidates if one.section == opening[-1].section]
    if _is_short(section):
        opening += [one for one in section if one.part.start > opening[-1].part.start]
    return opening


def _is_short(section: Sequence[Candidate]) -> bool:
    return len(section) <= _SHORT_SECTION and sum(one.size for one in section) <= _LARGE


def _from_the_longest(sections: list[list[Candidate]], newest: set[Candidate]) -> list[Candidate]:
    """The parts in an order that takes each from the section that is then the longest."""
    turns = []
    for section in sections:
        size_left = sum(one.size for one in section)
        for one in sorted(section, key=_worth):
            if one not in newest:
                turns.append((-size_left, _age(one), one))
                size_left -= one.size
    return [one for _, _, one in sorted(turns)]


def _age(candidate: Candidate) -> tuple[int, int]:
    return candidate.written_at, candidate.part.start


def _worth(candidate: Candidate) -> tuple[bool, bool, tuple[int, int]]:
    """A sort key by which the part that is least missed comes first.

    A note can be recalled without its entry, but what is said only in MEMORY.md cannot.
    """
    is_guidance = candidate.is_feedback or not candidate.has_note
    return not candidate.part.is_listing, is_guidance, _age(candidate)


def _worth_of_section(
    section: Sequence[Candidate], newest: set[Candidate]
) -> tuple[bool, int, tuple[int, int]]:
    """A sort key by which the section that is least missed comes first.

    Sections without notes have no age. They go last, from the bottom, as the client cuts.
    """
    has_newest = not newest.isdisjoint(section)
    if not any(one.has_note for one in section):
        return has_newest, _WITHOUT_NOTES, (0, -section[0].part.start)
    guidance = sum(one.is_feedback or not one.has_note for one in section)
    rank = _MOSTLY_GUIDANCE if 2 * guidance >= len(section) else _MOSTLY_FACTS
    return has_newest, rank, max(map(_age, section))
