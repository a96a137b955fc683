"""Which of Claude Code's folders are scanned."""

import os
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from ...config import Config
from ...locations import default_root, remote_root
from ..schema import roots


class Root(NamedTuple):
    id: int
    path: str
    real_path: str
    remote: bool
    shared: bool


def enrol(connection: Connection, config: Config) -> None:
    """Remember this environment's roots, so that a shell with others hides no store."""
    wanted = [(path, False) for path in config.roots or [default_root()]]
    remote = remote_root()
    if remote:
        wanted.append((remote, True))
    known = {os.path.realpath(path) for path in connection.scalars(select(roots.c.path))}
    for path, is_remote in wanted:
        real = os.path.realpath(path)
        if real not in known:
            known.add(real)
            connection.execute(insert(roots), {"path": path, "remote": is_remote})


def activate(connection: Connection, config: Config) -> list[Root]:
    """The roots to scan. Those that `roots` leaves out are hidden, and keep their history."""
    enrol(connection, config)
    chosen = config.roots and set(map(os.path.realpath, config.roots))
    shared = set(map(os.path.realpath, config.shared_roots))
    active: dict[str, Root] = {}
    for row in connection.execute(select(roots).order_by(roots.c.id)).all():
        real = os.path.realpath(row.path)
        wanted = real not in active and (not chosen or row.remote or real in chosen)
        if wanted:
            active[real] = Root(row.id, row.path, real, row.remote, real in shared)
        if wanted != row.active:
            connection.execute(update(roots).where(roots.c.id == row.id).values(active=wanted))
    return list(active.values())


def set_problem(connection: Connection, root: Root, problem: str | None) -> None:
    changed = (roots.c.id == root.id) & roots.c.problem.is_distinct_from(problem)
    connection.execute(update(roots).where(changed).values(problem=problem))
