"""The row ids of passages, which tell a passage's source, neighbours and age without a look-up.

A source is a note, or a session in one log. A passage's row id is its source's id followed by its
position there, and a source's id is the day on which it began followed by a serial number.
"""

from ..text.times import DAY

POSITION_BITS = 24
_SERIAL_BITS = 22
_LAST_DAY = (1 << 16) - 1


def source_of(row: int) -> int:
    return row >> POSITION_BITS


def position_of(row: int) -> int:
    return row & ((1 << POSITION_BITS) - 1)


def rows_of(source: int) -> tuple[int, int]:
    """The first and the last row id that a source's passages can have."""
    first = source << POSITION_BITS
    return first, first + (1 << POSITION_BITS) - 1


def sources_of_day(moment: float) -> tuple[int, int]:
    """The first and the last id that a source can have which began on that day."""
    day = min(max(int(moment // DAY), 1), _LAST_DAY)
    first = day << _SERIAL_BITS
    return first, first + (1 << _SERIAL_BITS) - 1
