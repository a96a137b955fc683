"""Recording what a person has said about a store."""

from sqlalchemy import Connection, delete, select, update

from ...classify.facts import Declaration
from ...classify.verdict import Status
from ..schema import stores, witnesses

HAS_LEFT = witnesses.c.found_at.is_not(None) | witnesses.c.replaced_at.is_not(None)


def set_pin(connection: Connection, store_id: int, pinned: bool, reason: str | None = None) -> None:
    this = update(stores).where(stores.c.id == store_id)
    connection.execute(this.values(pinned=pinned, pin_reason=reason))


def declare(connection: Connection, store_id: int, declaration: Declaration | None) -> None:
    """A folder that was witnessed only because of an earlier declaration is forgotten with it."""
    this = stores.c.id == store_id
    its = witnesses.c.store_id == store_id
    earlier = select(stores.c.declared_path).where(this).scalar_subquery()
    connection.execute(delete(witnesses).where(its, witnesses.c.path == earlier))
    path = declaration and declaration.path
    if connection.scalar(select(witnesses.c.id).where(its, witnesses.c.path == path)):
        path = None
    values = {"declaration": declaration and declaration._asdict(), "declared_path": path}
    connection.execute(update(stores).where(this).values(values))


def accept_newcomer(connection: Connection, store_id: int) -> None:
    """The folder at a replaced workspace's path owns the store, and the original is let go."""
    connection.execute(delete(witnesses).where(witnesses.c.store_id == store_id, HAS_LEFT))
    connection.execute(update(stores).where(stores.c.id == store_id).values(relinked_to=None))


def search_again_for_orphans(connection: Connection) -> None:
    """The next scan then searches for each orphan's workspace, however lately that was done."""
    orphans = select(stores.c.id).where(stores.c.status == Status.ORPHANED)
    which = update(witnesses).where(witnesses.c.store_id.in_(orphans))
    connection.execute(which.values(searched_at=None))
