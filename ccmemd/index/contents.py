"""Kept content: compressed, and stored once however many notes and versions hold it."""

import hashlib
import zlib

from sqlalchemy import Connection


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def keep(connection: Connection, content: bytes) -> str:
    digest = digest_of(content)
    # Straight to the driver: this runs for every note of a first scan.
    connection.connection.driver_connection.execute(  # type: ignore[union-attr]
        "INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, zlib.compress(content))
    )
    return digest


def unreferenced() -> str:
    """SQL that deletes the content which nothing names any more."""
    holders = (
        ("files", "digest"),
        ("file_events", "digest"),
        ("steps", "before"),
        ("steps", "after"),
    )
    held = " UNION ".join(f'SELECT "{c}" FROM {t} WHERE "{c}" IS NOT NULL' for t, c in holders)
    return f"DELETE FROM contents WHERE digest NOT IN ({held})"
