"""The findings that a person has dismissed."""

from .reader import Reader


def dismissed_in(reader: Reader, key: str) -> list[tuple[int | None, float]]:
    """The id of each store in which a finding was dismissed, or None outside them, and when."""
    return list(reader.rows("SELECT store_id, at FROM dismissals WHERE key = ?", key))


def has_any_of(reader: Reader, code: str) -> bool:
    return bool(reader.value("SELECT 1 FROM dismissals WHERE code = ?", code))


def stores_with_any(reader: Reader) -> set[int]:
    query = "SELECT DISTINCT store_id FROM dismissals WHERE store_id IS NOT NULL"
    return {store_id for (store_id,) in reader.rows(query)}


def of_store(reader: Reader, store_id: int) -> list[tuple[str, str]]:
    """The code and key of each dismissal that was made in a store."""
    return list(reader.rows("SELECT code, key FROM dismissals WHERE store_id = ?", store_id))
