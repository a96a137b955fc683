"""Hashes. `hashlib` is imported late, as it is slow to load and most commands hash nothing."""

import marshal
from typing import Any


def digest_of(content: bytes) -> str:
    """SHA-256, by which kept content is known."""
    import hashlib

    return hashlib.sha256(content).hexdigest()


def fingerprint(listing: Any) -> bytes:
    """A short hash of plain values, to notice when they change."""
    import hashlib

    # Format 2 has no back-references, so equal values always give equal bytes.
    return hashlib.blake2b(marshal.dumps(listing, 2), digest_size=16).digest()


def checksum(values: object) -> str:
    """A hash that is quick to load, for where a rare collision does no harm."""
    import zlib

    return f"{zlib.crc32(ascii(values).encode()):08x}"
