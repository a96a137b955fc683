"""The counts that the checks last left for each store."""

from typing import NamedTuple

from .reader import Reader


class FindingCount(NamedTuple):
    errors: int
    warnings: int


def by_store(reader: Reader) -> dict[int, FindingCount]:
    """By id, for the stores that have any."""
    query = """SELECT store_id, note_errors + place_errors AS errors,
        note_warnings + place_warnings AS warnings FROM checkups WHERE errors OR warnings"""
    return {row[0]: FindingCount(*row[1:]) for row in reader.rows(query)}
