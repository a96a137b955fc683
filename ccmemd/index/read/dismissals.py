"""The findings that a person has dismissed."""

from .reader import Reader


def dismissed_in(reader: Reader, key: str) -> set[int | None]:
    """The ids of the stores in which a finding was dismissed, with None for outside the stores."""
    rows = reader.rows("SELECT store_id FROM dismissals WHERE key = ?", key)
    return {store_id for (store_id,) in rows}


def has_any_of(reader: Reader, code: str) -> bool:
    return bool(reader.value("SELECT 1 FROM dismissals WHERE code = ?", code))
