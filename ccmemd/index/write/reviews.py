"""Recording what has been reviewed, and how much waits."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, inspect, select, update

from .. import bulk, database
from ..read.reviews import START_MARK, Reviewed, first_start
from ..schema import backlogs, reviews, stores


class Backlog(NamedTuple):
    changes: int
    oldest_at: float | None
    counted: int  # the store's stamp when counting began
    store_id: int


def record(connection: Connection, seen: Sequence[Reviewed], operation: int | None = None) -> None:
    if not seen:
        return
    if not database.get_mark(connection, START_MARK):
        database.set_mark(connection, START_MARK, first_start())
    common = {"at": database.now(connection), "operation_id": operation}
    bulk.put(connection, reviews, [one._asdict() | common for one in seen])
    outdate(connection, {one.store_id for one in seen})


def take_back(connection: Connection, operation: int) -> None:
    its = reviews.c.operation_id == operation
    outdate(connection, set(connection.scalars(select(reviews.c.store_id).where(its))))
    connection.execute(delete(reviews).where(its))


def outdate(connection: Connection, store_ids: Iterable[int]) -> None:
    """Have these stores' waiting changes counted again."""
    statement = """INSERT INTO backlogs (store_id) VALUES (?)
        ON CONFLICT (store_id) DO UPDATE SET stamp = stamp + 1"""
    bulk.driver(connection).executemany(statement, ((one,) for one in store_ids))


def outdate_all(connection: Connection) -> None:
    connection.execute(update(backlogs).values(stamp=backlogs.c.stamp + 1))


def save_backlogs(connection: Connection, counts: Iterable[Backlog]) -> None:
    statement = "UPDATE backlogs SET changes = ?, oldest_at = ?, counted = ? WHERE store_id = ?"
    bulk.driver(connection).executemany(statement, counts)


def drop_names(db: Connection, erases: Callable[[str, str, float], bool]) -> None:
    """Delete the reviews for which `erases` holds, given a folder, a file and an event's id."""
    if inspect(db).has_table(reviews.name):
        query = select(reviews.c.id, stores.c.folder, reviews.c.file, reviews.c.through)
        for number, folder, file, through in db.execute(query.join_from(reviews, stores)).all():
            if erases(folder, file, through):
                db.execute(delete(reviews).filter_by(id=number))
        outdate_all(db)
