"""Whether a store has been used since its workspace was found missing.

If it has, the workspace lives where this machine cannot see it, such as in a container.
"""

import contextlib
import os
from typing import Any

from sqlalchemy import Connection

from ...classify.rules import STILL_USED
from ...classify.verdict import Evidence, Status
from ...disk import system
from ...locations import is_within
from ..bulk import driver
from ..read.authors import Maker
from ..values import to_sql
from .look import Look

_FIRST_ORPHANED = """
    SELECT min(orphaned_since) FROM spans WHERE store_id = :store AND status = :orphaned
        AND id > (SELECT ifnull(max(id), 0) FROM spans
            WHERE store_id = :store AND status = :existing)"""
# Text that the store had before, or that a plan wrote, comes from no session. The maker of the
# newest events is not known yet, so the journal is asked too.
_NEW_NOTE = """
    SELECT 1 FROM file_events e LEFT JOIN authors ON event_id = e.id
    WHERE store_id = :store AND at > :since AND file IS NOT NULL
        AND event IN ('created', 'modified') AND ifnull(maker, :outside) = :outside
        AND NOT EXISTS (SELECT 1 FROM steps WHERE e.digest IN ("before", "after"))
        AND NOT EXISTS (SELECT 1 FROM file_events old
            WHERE old.store_id = :store AND old.at <= :since AND old.digest = e.digest)
        AND NOT EXISTS (SELECT 1 FROM stores WHERE id != :store AND real_folder = :real_folder)"""
# A subfolder's project is named by the store's name and a hyphen, which sorts below a full stop.
_NEWER_TRANSCRIPTS = """
    SELECT project, file, directory FROM readings
    WHERE root_id = :root AND project >= :name AND project < :name || '.'
        AND first_read_at > :since"""


def is_still_used(connection: Connection, one: Look) -> bool:
    """Whether a store that the disk calls orphaned has had a note or a new session since."""
    row = one.row
    if row is None:
        return False
    if one.verdict.evidence is Evidence.DECLARED:
        since = row.orphaned_since  # the user's word answers every use before it
    elif row.detail == STILL_USED.detail:
        return True  # the doubt outlasts the transcripts, which Claude Code deletes
    else:
        since = _first_orphaned(connection, row.id)
    if since is None:
        return False
    return _has_new_note(connection, one, since) or _has_new_session(connection, one, since)


def _first_orphaned(connection: Connection, store_id: int) -> float | None:
    """When a store was first found ORPHANED, after the last time that it was EXISTING."""
    values = {"store": store_id, "orphaned": Status.ORPHANED, "existing": Status.EXISTING}
    since: float | None = driver(connection).execute(_FIRST_ORPHANED, values).fetchone()[0]
    return since


def _has_new_note(connection: Connection, one: Look, since: float) -> bool:
    """Notes in a folder that another store shares through a link are that store's use."""
    values: dict[str, Any] = {"store": one.row.id, "since": since, "outside": Maker.OUTSIDE}
    values["real_folder"] = to_sql(one.real_folder or "")
    return driver(connection).execute(_NEW_NOTE, values).fetchone() is not None


def _has_new_session(connection: Connection, one: Look, since: float) -> bool:
    """A session that began before its folder went is not new, however late it was first read."""
    name = one.place.project
    workspace = one.verdict.path
    if name is None:
        return False
    values = {"root": one.root.id, "name": to_sql(name), "since": since}
    for project, file, directory in driver(connection).execute(_NEWER_TRANSCRIPTS, values):
        ran_inside = directory and workspace and is_within(os.fsdecode(directory), workspace)
        if os.fsdecode(project) == name or ran_inside:
            path = f"{one.root.path}/projects/{os.fsdecode(project)}/{os.fsdecode(file)}"
            with contextlib.suppress(OSError):
                birth = system.birth_time(path)
                if birth is None or birth / 1e9 > since:
                    return True
    return False
