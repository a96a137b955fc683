"""Pinning a store, which keeps it out of cleanup and notices."""

from ..index.database import transaction
from ..index.read import Store
from ..index.write import decisions


def pin(store: Store, reason: str | None) -> str | None:
    """Pin a store, and return the reason on record: the earlier one, unless another is given."""
    reason = store.pin_reason if reason is None else (reason.strip() or None)
    with transaction() as connection:
        decisions.set_pin(connection, store.id, True, reason)
    return reason


def unpin(store: Store) -> None:
    with transaction() as connection:
        decisions.set_pin(connection, store.id, False)
