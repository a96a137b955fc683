"""Passes over all stores or some: what to hand to the reconcile, and in which order."""

import contextlib
import os
import time
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import insert, select

from ...classify.verdict import Evidence, Status
from ...claude import places
from ...claude.files import list_folders
from ...claude.places import Place
from ...config import Config
from ...disk.view import Disk
from ...errors import explain
from ..database import Index
from ..schema import scans, stores
from . import discovery, roots, unchanged, withholding, witnesses
from .evidence import Gatherer, ProjectFolder
from .look import place_of
from .reconcile import reconcile
from .record import VerdictChange
from .roots import Root

BATCH = 100
_QUIET_BATCH = 250  # where nearly every store takes only a few system calls
Item = TypeVar("Item")


class Progress(NamedTuple):
    done: int
    total: int


@dataclass
class Dirty:
    """Where events say to look."""

    projects: set[tuple[str, str]] = field(default_factory=set)  # root and name
    transcripts: set[tuple[str, str]] = field(default_factory=set)  # the same, for evidence only
    store_ids: set[int] = field(default_factory=set)
    roots: set[str] = field(default_factory=set)  # for the stores that belong to no workspace
    hints: list[str] = field(default_factory=list)  # folders that arrived

    def __bool__(self) -> bool:
        return bool(self.projects or self.store_ids or self.roots)


class Scanner:
    """Each pass is a generator that pauses between batches, so that other work can go ahead."""

    def __init__(
        self,
        index: Index,
        config: Config,
        on_change: Callable[[VerdictChange], None] = lambda _: None,
    ) -> None:
        self._index = index
        self._on_change = on_change
        with index.write() as connection:
            self.roots = roots.activate(connection, config)
        self._opened = index.times_opened

    def is_outdated(self) -> bool:
        """Whether the index was replaced since, so that it needs a full scan."""
        return self._opened != self._index.times_opened

    def everything(self) -> Iterator[Progress]:
        """Scan every root. Each project counts twice: for its evidence, and for its store."""
        listed = {root: self._list(root) for root in self.roots}
        total = 2 * sum(map(len, listed.values()))
        done = 0
        wanted: dict[Root, list[Place]] = {root: [] for root in self.roots}
        sessions: dict[Root, list[Place]] = {root: [] for root in self.roots}
        for root, names in listed.items():
            with self._gathering(root) as gatherer:
                gatherer.read_history()
                gatherer.forget_projects_except(names)
            for batch in _batches(names, _QUIET_BATCH):
                for project in self._gather(root, batch):
                    # Links first, so that the store they lead to is never taken for an orphan.
                    where = 0 if project.has_linked_memory else len(wanted[root])
                    wanted[root].insert(where, _project_place(root, project.name))
                    sessions[root] += _places_inside(root, project)
                done += len(batch)
                yield Progress(done, total)
        withholding.catch_up(self._index, may_release=True)
        for root in self.roots:
            for finished in self._scan_stores(root, wanted[root], sessions[root]):
                done += finished
                yield Progress(done, total)
        with self._index.write() as connection:
            witnesses.follow_emptied(connection, Disk())
            connection.execute(insert(scans), {"at": time.time()})

    def some(self, dirty: Dirty, found_by: str = "watcher") -> Iterator[object]:
        """Scan only the stores that events have pointed at."""
        wanted = [place for root in self.roots for place in self._dirty_places(root, dirty)]
        withholding.catch_up(self._index, only_if_due=True)
        yield from self._reconcile(wanted, found_by, dirty.hints)

    def _scan_stores(self, root: Root, wanted: list[Place], sessions: list[Place]) -> Iterator[int]:
        """Reconcile one root, and yield at each pause how many of `wanted` were just finished."""
        changed: list[Place] = []
        for batch in _batches(wanted, _QUIET_BATCH):
            with self._index.write() as connection:
                found = unchanged.changed_among(connection, root, batch)
            changed += found
            yield len(batch) - len(found)
        yield from self._reconcile(changed)
        for _ in self._remaining_stores(root, wanted, sessions):
            yield 0

    def _dirty_places(self, root: Root, dirty: Dirty) -> list[Place]:
        """The stores of one root that events point at. Their new evidence is read on the way."""
        mine = sorted(name for path, name in dirty.projects if path == root.path)
        touched = {name for path, name in dirty.transcripts if path == root.path}
        found: list[Place] = []
        if root.path in dirty.roots:
            found += places.root_places(root.path, remote=root.remote)
        if mine or touched:
            with self._gathering(root) as gatherer:
                gatherer.read_history()
        for batch in _batches(sorted(touched.union(mine))):
            for project in self._gather(root, batch):
                found += _places_inside(root, project)
        wanted = [_project_place(root, name) for name in mine]
        for batch in _batches(mine):
            wanted += self._known(root, stores.c.project.in_(batch))
            found += discovery.in_workspaces(root, self._live_paths(root, batch))
        for ids in _batches(sorted(dirty.store_ids)):
            wanted += self._known(root, stores.c.id.in_(ids))
        if root.path in dirty.roots:
            wanted += self._known(root, ~stores.c.owned)
        return wanted + self._admit(root, found)

    def _remaining_stores(
        self, root: Root, done: list[Place], found: list[Place]
    ) -> Iterator[object]:
        """Reconcile the stores outside project folders, the gone, and those short of evidence."""
        found = found + places.root_places(root.path, remote=root.remote)
        with self._index.write() as connection:
            workspaces = discovery.workspaces_of(connection, root)
        for batch in _batches(workspaces, _QUIET_BATCH):
            found += discovery.in_workspaces(root, batch)
            yield None
        admitted = self._admit(root, found)
        # A setting can have put an orphan's folder to use.
        has_custom = any(place.kind.traits.is_placed_by_a_setting for place in found)
        again = self._known(root, stores.c.status == Status.ORPHANED) if has_custom else []
        seen = {place.folder for place in done}
        rest = self._known(root, stores.c.status != Status.REMOVED, but=seen)
        yield from self._reconcile(rest + again + admitted)
        yield from self._read_more_evidence(root)

    def _read_more_evidence(self, root: Root) -> Iterator[object]:
        """Read each orphan's transcripts to the end, and then judge it again.

        A store that is known only by its name may be named in any transcript, so all are read.
        """
        needy = (stores.c.evidence == Evidence.NAME) & stores.c.status.in_(
            [Status.ORPHANED, Status.UNRESOLVED]
        )
        nameless = self._known(root, needy & stores.c.project.startswith("-"))
        short = nameless + self._known(root, stores.c.status == Status.ORPHANED)
        if not short:
            return
        own = {place.project for place in short}
        with self._index.write() as connection:
            unfinished = Gatherer(connection, root).unfinished_projects()
        told: set[str] = set()
        for batch in _batches([name for name in unfinished if nameless or name in own], 10):
            with self._index.write() as connection:
                gatherer = Gatherer(connection, root)
                gatherer.read_projects(batch, to_the_end=True)
                told |= gatherer.save()
            yield None
        yield from self._reconcile([place for place in short if place.project in told])

    def _list(self, root: Root) -> list[str]:
        names = []
        problem = None
        try:
            names = list_folders(f"{root.path}/projects")
            if not names and not os.path.isdir(root.path):
                problem = "missing"
        except OSError as error:
            problem = explain(error)
        with self._index.write() as connection:
            roots.set_problem(connection, root, problem)
        return names

    @contextlib.contextmanager
    def _gathering(self, root: Root) -> Iterator[Gatherer]:
        with self._index.write() as connection:
            gatherer = Gatherer(connection, root)
            yield gatherer
            gatherer.save()

    def _gather(self, root: Root, names: Sequence[str]) -> list[ProjectFolder]:
        with self._gathering(root) as gatherer:
            return gatherer.read_projects(names)

    def _known(self, root: Root, condition: Any, but: Container[str] = ()) -> list[Place]:
        query = select(stores.c.folder, stores.c.kind, stores.c.name, stores.c.project)
        with self._index.write() as connection:
            rows = connection.execute(query.where(stores.c.root_id == root.id, condition)).all()
        return [place_of(row, root) for row in rows if row.folder not in but]

    def _live_paths(self, root: Root, names: Sequence[str]) -> list[str]:
        live = (stores.c.status == Status.EXISTING) & stores.c.project.in_(names)
        with self._index.write() as connection:
            query = select(stores.c.path).where(stores.c.root_id == root.id, live)
            return list(connection.scalars(query.distinct()))

    def _admit(self, root: Root, found: list[Place]) -> list[Place]:
        if not found:
            return []
        with self._index.write() as connection:
            return discovery.admit(connection, root, found)

    def _reconcile(
        self, wanted: list[Place], found_by: str = "scan", hints: list[str] | None = None
    ) -> Iterator[int]:
        """Reconcile each folder once, and yield the size of each batch when it is done."""
        for batch in _batches(list({place.folder: place for place in wanted}.values())):
            for change in reconcile(self._index, self.roots, list(batch), found_by, hints):
                self._on_change(change)
            yield len(batch)


def _project_place(root: Root, name: str) -> Place:
    return places.project_place(root.path, name, remote=root.remote)


def _places_inside(root: Root, project: ProjectFolder) -> list[Place]:
    found = []
    for folder in project.folders:
        if folder == "team-memory" and root.remote:
            team = f"{root.path}/projects/{project.name}/{folder}"
            found.append(places.team_place(_project_place(root, project.name), team))
            continue
        place = places.session_place(root.path, project.name, folder)
        if os.access(place.folder, os.F_OK):
            found.append(place)
    return found


def _batches(items: Sequence[Item], size: int = BATCH) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
