"""Recording which findings a person has dismissed."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, inspect, update

from .. import database
from ..schema import checkups, dismissals


class Dismissal(NamedTuple):
    store_id: int | None
    code: str
    key: str


def add(connection: Connection, new: Iterable[Dismissal]) -> None:
    now = database.now(connection)
    for dismissal in new:
        connection.execute(insert(dismissals), dismissal._asdict() | {"at": now})


def remove(connection: Connection, old: Iterable[Dismissal]) -> None:
    for dismissal in old:
        connection.execute(delete(dismissals).filter_by(**dismissal._asdict()))


def remove_those_of_secrets(connection: Connection) -> None:
    """Their keys are hashes of the credentials, from which a weak one could be guessed."""
    if inspect(connection).has_table(dismissals.name):
        connection.execute(delete(dismissals).filter_by(code="secret"))


def outdate_counts(connection: Connection, store_ids: Collection[int]) -> None:
    """Have the next scan count these stores' findings again."""
    theirs = update(checkups).where(checkups.c.store_id.in_(store_ids))
    connection.execute(theirs.values(stamp=""))
