"""Remembering which sessions ran in a git worktree, which is often removed before they expire."""

import contextlib
import time
from collections.abc import Iterator

from sqlalchemy import select

from ...claude import repository
from ...disk.view import Disk
from ...text.times import HOUR
from .. import bulk
from ..database import Index
from ..schema import launch_checkouts, launches

_SLICE_SECONDS = 0.02


def look_at_launches(index: Index) -> Iterator[None]:
    """Look at each new launch folder, and again at one that is in use, since paths are reused."""
    known = launch_checkouts.c
    query = select(launches.c.directory, launches.c.at, known.worktree, known.main_checkout)
    query = query.outerjoin(launch_checkouts, known.directory == launches.c.directory)
    query = query.where(known.used_at.is_(None) | (launches.c.at > known.used_at + HOUR))
    with index.write() as connection:
        pending = list(connection.execute(query.order_by(launches.c.at.desc())))
    while pending:
        disk = Disk()
        deadline = time.monotonic() + _SLICE_SECONDS
        rows = []
        while pending and time.monotonic() < deadline:
            directory, at, worktree, main = pending.pop()
            with contextlib.suppress(OSError):  # what was seen of a folder that has gone stays
                worktree, main = disk.ask(directory, repository.worktree_around, directory)
            rows.append(
                {"directory": directory, "used_at": at, "worktree": worktree, "main_checkout": main}
            )
        with index.write() as connection:
            bulk.put(connection, launch_checkouts, rows)
        yield
