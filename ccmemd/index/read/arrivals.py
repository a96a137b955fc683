"""Operations that brought notes from another machine."""

from .reader import Reader


def undone_arrivals(reader: Reader) -> dict[float, list[str]]:
    """The files of each that was undone, by the time that it began.

    A time, unlike an id, is not given out again by an index that was put back from a backup.
    """
    query = """SELECT o.at, s.path FROM operations o JOIN steps s ON s.operation_id = o.id
        WHERE o.state = 'undone' AND s.origin IS NOT NULL"""
    found: dict[float, list[str]] = {}
    for at, path in reader.rows(query):
        found.setdefault(at, []).append(path)
    return found


def undone_contents(reader: Reader, path: str) -> set[str]:
    """Digests of what the operations that were undone had written to a file."""
    query = """SELECT s."after" FROM operations o JOIN steps s ON s.operation_id = o.id
        WHERE o.state = 'undone' AND s.path = ?"""
    return {digest for (digest,) in reader.rows(query, path)}
