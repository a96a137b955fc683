"""Statements that a scan makes for every store, sent straight to the driver.

Through SQLAlchemy each costs several times what SQLite takes to do it. The tables still supply
the names and the conversion of each value.
"""

import functools
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, cast

from sqlalchemy import Connection, Table

from .schema import Json, Name

Row = Mapping[str, Any]


def driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def add(connection: Connection, table: Table, row: Row) -> int:
    """Returns the new row's id."""
    names = tuple(row)
    [values] = _values(table, names, [row])
    return driver(connection).execute(_insert("INSERT", table, names), values).lastrowid or 0


def put(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Store rows with the same keys, each in place of any that has its primary key."""
    if rows:
        names = tuple(rows[0])
        statement = _insert("REPLACE", table, names)
        driver(connection).executemany(statement, _values(table, names, rows))


def change(connection: Connection, table: Table, row_id: int, row: Row) -> None:
    names = tuple(row)
    [values] = _values(table, names, [row])
    assignments = ", ".join(f'"{name}" = ?' for name in names)
    statement = f"UPDATE {table.name} SET {assignments} WHERE id = ?"
    driver(connection).execute(statement, [*values, row_id])


@functools.cache
def _insert(verb: str, table: Table, names: tuple[str, ...]) -> str:
    columns = ", ".join(f'"{name}"' for name in names)
    return f"{verb} INTO {table.name} ({columns}) VALUES ({', '.join('?' * len(names))})"


def _values(table: Table, names: tuple[str, ...], rows: Sequence[Row]) -> Iterable[list[Any]]:
    converters = _converters(table, names)
    for row in rows:
        values = list(map(row.__getitem__, names))
        for at, convert in converters:
            values[at] = convert(values[at])
        yield values


@functools.cache
def _converters(table: Table, names: tuple[str, ...]) -> list[tuple[int, Callable[[Any], Any]]]:
    kinds = (table.c[name].type for name in names)
    return [(at, kind.stored) for at, kind in enumerate(kinds) if isinstance(kind, Name | Json)]
