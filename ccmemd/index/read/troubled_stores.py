"""The stores in whose notes the checks last found something."""

from .reader import Reader


def with_findings_in_notes(reader: Reader) -> set[int]:
    """Errors and warnings only, as advice is not counted. A store not yet checked is included."""
    query = """SELECT s.id FROM stores s LEFT JOIN checkups c ON c.store_id = s.id
        WHERE c.store_id IS NULL OR c.note_errors OR c.note_warnings"""
    return {store_id for (store_id,) in reader.rows(query)}
