"""Changes to a store's MEMORY.md, and which of them were ccmemd's own."""

from ...claude.files import MEMORY_INDEX
from .journal import Stage
from .reader import Reader

Transition = tuple[str | None, str | None]  # digests before and after; None for no file


def stores_with_rewritten_index(reader: Reader, since: float) -> list[int]:
    query = """SELECT DISTINCT store_id FROM file_events
        WHERE file = ? AND event IN ('modified', 'deleted') AND at > ?"""
    return [store_id for (store_id,) in reader.rows(query, MEMORY_INDEX, since)]


def planned_transitions(reader: Reader, path: str) -> dict[Transition, Stage]:
    """What plans did to the file at a real path, each with the stage of the latest such plan."""
    query = """SELECT "before", "after", state FROM steps JOIN operations o ON o.id = operation_id
        WHERE path = ? ORDER BY o.id"""
    return {(before, after): Stage(stage) for before, after, stage in reader.rows(query, path)}
