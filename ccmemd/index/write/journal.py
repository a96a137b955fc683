"""Recording an operation before its first step, and its end."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from ...claude.names import encode
from ...locations import path_and_parents
from .. import database
from ..read.journal import LAST_APPLIED_MARK, Relink, Stage, StepRow
from ..read.relinks import Bond
from ..schema import (
    file_events,
    files,
    operations,
    recorded,
    relinks,
    roots,
    steps,
    stores,
    witnesses,
)
from .decisions import HAS_LEFT


class Touched(NamedTuple):
    path: str
    new_folders: list[str] | None


def begin(connection: Connection, summary: str, made: list[Relink], *, is_automatic: bool) -> int:
    values = {
        "summary": summary,
        "at": database.now(connection),
        "state": Stage.APPLYING,
        "relinks": made,
        "is_automatic": is_automatic,
    }
    operation = connection.execute(insert(operations), values).lastrowid
    database.set_mark(connection, LAST_APPLIED_MARK, operation)
    return operation


def add_steps(
    connection: Connection, operation: int, rows: list[tuple[StepRow, list[str]]]
) -> None:
    """Append steps to an operation, each with the folders that it will make."""
    last = select(func.max(steps.c.position)).where(steps.c.operation_id == operation)
    last_position = connection.scalar(last)
    first = 0 if last_position is None else last_position + 1
    for position, (row, new_folders) in enumerate(rows, first):
        key = {"operation_id": operation, "position": position, "new_folders": new_folders}
        connection.execute(insert(steps), row._asdict() | key)


def drop_steps(connection: Connection, operation: int, rows: list[StepRow]) -> None:
    for row in rows:
        its = delete(steps).filter_by(operation_id=operation, path=row.path)
        connection.execute(its.filter_by(before=row.before, after=row.after))


def touched(connection: Connection, operation: int) -> list[Touched]:
    query = select(steps.c.path, steps.c.new_folders).where(steps.c.operation_id == operation)
    return list(map(Touched._make, connection.execute(query)))


def set_stage(connection: Connection, operation: int, stage: Stage) -> None:
    connection.execute(update(operations).where(operations.c.id == operation).values(state=stage))
    database.set_mark(connection, LAST_APPLIED_MARK, operation)


def claim_workspaces(connection: Connection, workspaces: Iterable[tuple[str, str]]) -> None:
    """A new store has no transcript beside it yet, and its name alone may not tell its path."""
    for root, path in workspaces:
        root_id = connection.scalar(select(roots.c.id).where(roots.c.path == root))
        if root_id:
            claim = {"root_id": root_id, "name": encode(path), "path": path}
            connection.execute(insert(recorded).prefix_with("OR IGNORE"), claim)


def record_relinks(
    connection: Connection, operation: int, made: list[Relink], *, undone: bool
) -> None:
    if undone:
        _take_back_relinks(connection, operation, made)
        return
    last_event = connection.scalar(select(func.max(file_events.c.id))) or 0
    now = database.now(connection)
    for one in made:
        # A store that has given up a replaced workspace's notes has no more to do with it.
        is_given_up = one.bond == Bond.REPLACED
        this = update(stores).where(stores.c.id == one.store_id)
        relinked_to = None if is_given_up else one.after
        connection.execute(this.values(relinked_to=relinked_to, relinked_through=last_event))
        if one.folder:
            # A new store that was empty has nothing of the folders that had its path before.
            cleared = (stores.c.folder == one.folder) & (stores.c.file_count == 0)
            if is_given_up:
                cleared |= stores.c.id == one.store_id
            row = {
                "operation_id": operation,
                "store_id": one.store_id,
                "folder": one.folder,
                "workspace": one.after,
                "bond": one.bond,
                "through": last_event if one.through is None else one.through,
                "at": now,
                "is_automatic": one.is_automatic,
                "since": one.since,
                "until": one.until,
                "witnesses": _take_departed(connection, cleared) or None,
            }
            connection.execute(insert(relinks), row)


def _take_departed(connection: Connection, whose: ColumnElement[bool]) -> list[dict[str, object]]:
    """Delete and return some stores' witnesses of the folders that have left their paths."""
    which = witnesses.c.store_id.in_(select(stores.c.id).where(whose)) & HAS_LEFT
    rows = [row._asdict() for row in connection.execute(select(witnesses).where(which))]
    connection.execute(delete(witnesses).where(which))
    return rows


def _put_back_departed(connection: Connection, rows: list[dict[str, Any]]) -> None:
    """Insert the witnesses that a relink deleted, ahead of the ones that their stores have now.

    Ids tell in which order folders had a path, so all of them get new ids.
    """
    of_the_stores = witnesses.c.store_id.in_({row["store_id"] for row in rows})
    later = connection.scalars(select(witnesses.c.id).where(of_the_stores).order_by("id")).all()
    last = 0
    for row in sorted(rows, key=lambda row: row["id"]):
        last = connection.execute(insert(witnesses), row | {"id": None}).lastrowid
    for new_id, old_id in enumerate(later, last + 1):
        connection.execute(update(witnesses).where(witnesses.c.id == old_id).values(id=new_id))


def _take_back_relinks(connection: Connection, operation: int, reversals: list[Relink]) -> None:
    its = (relinks.c.operation_id == operation) & ~relinks.c.is_undone
    taken = connection.scalars(select(relinks.c.witnesses).where(its)).all()
    _put_back_departed(connection, [row for rows in taken for row in rows or ()])
    connection.execute(update(relinks).where(its).values(is_undone=True))
    for one in reversals:
        this = update(stores).where(stores.c.id == one.store_id)
        connection.execute(this.values(relinked_to=one.after, relinked_through=None))


def set_retired(connection: Connection, path: str, retired: bool) -> None:
    """Whether the next scan should take it for intended if this file, or this store, is gone."""
    holds_it = stores.c.real_folder.in_(list(path_and_parents(path))) | (stores.c.folder == path)
    query = select(stores.c.id, stores.c.folder, stores.c.real_folder).where(holds_it)
    for store_id, folder, real in connection.execute(query).all():
        which = update(files).where(files.c.store_id == store_id)
        if folder != path:
            which = which.where(files.c.path == os.path.relpath(path, real))
        connection.execute(which.values(retired=retired))
