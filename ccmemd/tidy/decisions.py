"""Writing a person's word about a store into the index."""

import os

from sqlalchemy import delete, select, update

from ..classify.facts import Declaration
from ..errors import Failure
from ..index.database import Index
from ..index.reader import Reader
from ..index.records import Store
from ..index.schema import stores, witnesses
from ..locations import absolute
from ..words import short_path


def set_pin(store: Store, *, pinned: bool, reason: str | None = None) -> None:
    with Index() as index, index.write() as connection:
        this = update(stores).where(stores.c.id == store.id)
        connection.execute(this.values(pinned=pinned, pin_reason=reason))


def declare(store: Store, declaration: Declaration | None) -> None:
    """Whatever was witnessed only on the strength of an earlier word goes with that word."""
    this, its = stores.c.id == store.id, witnesses.c.store_id == store.id
    with Index() as index, index.write() as connection:
        earlier = select(stores.c.declared_path).where(this).scalar_subquery()
        connection.execute(delete(witnesses).where(its, witnesses.c.path == earlier))
        path = declaration and declaration.path
        if connection.scalar(select(witnesses.c.id).where(its, witnesses.c.path == path)):
            path = None
        values = {"declaration": declaration and declaration._asdict(), "declared_path": path}
        connection.execute(update(stores).where(this).values(values))


def accept_newcomer(store: Store) -> None:
    """The folder at a replaced workspace's path owns the store, and the original is let go."""
    left = (witnesses.c.store_id == store.id) & witnesses.c.found_at.is_not(None)
    with Index() as index, index.write() as connection:
        connection.execute(delete(witnesses).where(left))


def is_declared(reader: Reader, store: Store) -> bool:
    return reader.value("SELECT declaration FROM stores WHERE id = ?", store.id) is not None


def rests_on_a_word(reader: Reader, store: Store) -> bool:
    return is_declared(reader, store) or reader.declared_path(store.id) is not None


def declaration_for(reader: Reader, store: Store, path: str | None) -> Declaration:
    """That the workspace is at `path`, or without one, that it is gone."""
    if store.status != "UNRESOLVED" and not rests_on_a_word(reader, store):
        remedy = f"If its workspace has moved, run `ccmemd relink {store.argument} --to PATH`."
        raise Failure(f"{store.label} is {store.status}, so there is nothing to resolve", remedy)
    if not reader.value("SELECT owned FROM stores WHERE id = ?", store.id):
        raise Failure(f"{store.label} belongs to no workspace, so there is nothing to resolve")
    if path is None:
        if store.candidates and all(map(_is_a_workspace, store.candidates)):
            raise Failure(
                f"the workspace is not gone: {short_path(store.candidates[0])} exists",
                "Say which folder the store belongs to with --at PATH.",
            )
        return Declaration(None, gone=True)
    # A candidate on an absent drive may be named, and asking the disk about it could hang.
    if (path := absolute(path)) not in store.candidates or store.reason != "offline":
        path = os.path.realpath(path)
        if not os.path.isdir(path):
            remedy = "If the workspace no longer exists, say so with --gone."
            raise Failure(f"{short_path(path)} is not a folder", remedy)
    return Declaration(path, gone=False)


def search_again_for_orphans() -> None:
    """The next scan then searches for each orphan's workspace, however lately that was done."""
    orphans = select(stores.c.id).where(stores.c.status == "ORPHANED")
    with Index() as index, index.write() as connection:
        which = update(witnesses).where(witnesses.c.store_id.in_(orphans))
        connection.execute(which.values(searched_at=None))


def _is_a_workspace(path: str) -> bool:
    return os.path.isdir(path) and os.path.realpath(path) == path
