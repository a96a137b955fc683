"""Every query of the index, through plain `sqlite3`: SQLAlchemy is slow to import."""

from .reader import Reader
from .rows import Event, Span, Store, StoredClaim, StoredFile, StoredRoot

__all__ = ["Event", "Reader", "Span", "Store", "StoredClaim", "StoredFile", "StoredRoot"]
