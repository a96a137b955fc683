"""How values lie in SQLite, for the writing side and the read layer alike."""

import os

REVISION = "0009"
"""The newest migration. Comparing with it spares every command the import of alembic."""


def to_sql(text: str) -> str | bytes:
    """A file name that is not UTF-8 cannot be TEXT, so it is stored as a BLOB of its bytes."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return os.fsencode(text)
    return text
