"""Admitting the stores that lie outside project folders."""

import contextlib
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, Row, select, union_all, update
from sqlalchemy.dialects.sqlite import insert

from ...classify.verdict import Status
from ...claude import places
from ...claude.places import Place
from ...claude.repository import checkout_of, workspace_of
from ...disk.view import Disk
from ...locations import is_within, path_and_parents
from ..schema import launches, recorded, roots, stores
from .roots import Root


def workspaces_of(connection: Connection, root: Root) -> list[str]:
    """Where to look for `.claude` folders. One with a custom store may have no project store."""
    live = select(stores.c.path).where(
        stores.c.root_id == root.id, stores.c.status == Status.EXISTING, stores.c.path.is_not(None)
    )
    known = set(connection.scalars(live).all())
    launched = select(launches.c.directory).where(launches.c.root_id == root.id)
    relinked = select(stores.c.relinked_to).where(stores.c.root_id == root.id)
    disk = Disk()
    for directory in set(connection.scalars(union_all(launched, relinked)).all()) - known - {None}:
        with contextlib.suppress(OSError):
            if disk.lstat(directory):
                checkout = disk.ask(directory, checkout_of, directory) or directory
                known |= {directory, checkout, disk.ask(checkout, workspace_of, checkout)}
    return sorted(known)


def in_workspaces(root: Root, workspaces: Iterable[str]) -> list[Place]:
    """The stores that these workspaces hold, or that their settings name."""
    disk = Disk()
    found = []
    for workspace in workspaces:
        try:
            found += disk.ask(workspace, places.workspace_places, root.path, workspace)
        except OSError:
            continue
    return found


def admit(connection: Connection, root: Root, found: list[Place]) -> list[Place]:
    """Record each place's workspace, and leave out a place whose files are another store's."""
    disk = Disk()
    admitted: dict[str, Place] = {}
    for place in found:
        try:
            real = disk.resolve(place.folder)
            if place.kind.traits.is_in_workspace and _is_a_roots_agent(connection, disk, real):
                continue
        except OSError:
            continue
        row = _holder(connection, place, real)
        is_its_own = row and (row.folder, row.kind) == (place.folder, place.kind)
        first = admitted.get(real, place)
        root_id = row.root_id if row else root.id
        name = (row.project or row.name) if row else first.name
        if row is None or (is_its_own and row.root_id == root.id):
            admitted.setdefault(real, place)
        if place.workspace or (place.kind.traits.is_placed_by_a_setting and row and row.project):
            # A setting that points at a project's store keeps that store in use.
            claim = {"root_id": root_id, "name": name, "path": place.workspace or root.real_path}
            connection.execute(insert(recorded).on_conflict_do_nothing(), claim)
        elif place.kind.traits.is_placed_by_a_setting and row and row.owned:
            connection.execute(update(stores).where(stores.c.id == row.id).values(owned=False))
    return list(admitted.values())


def _holder(connection: Connection, place: Place, real: str) -> Row[Any] | None:
    """The store at this folder, or else the project's store that has its files already."""
    same = (stores.c.real_folder == real) | (stores.c.folder == place.folder)
    row = connection.execute(select(stores).where(same).order_by(stores.c.id)).first()
    if row or not place.kind.traits.is_placed_by_a_setting:
        return row
    above = stores.c.real_folder.in_(list(path_and_parents(real))) & stores.c.project.is_not(None)
    return connection.execute(select(stores).where(above).order_by(stores.c.id)).first()


def _is_a_roots_agent(connection: Connection, disk: Disk, real: str) -> bool:
    """A second profile started in the home folder takes `~/.claude` for a workspace's folder."""
    paths = connection.scalars(select(roots.c.path).where(roots.c.active))
    return any(is_within(real, disk.resolve(f"{path}/agent-memory")) for path in paths.all())
