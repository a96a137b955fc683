"""Whether `exclude` in the config keeps a folder, a store or a session out.

A folder is excluded if it lies at or below one that the config names, if it is a worktree of such
a repository, or if its project has moved from or to such a place. The scan records the answer for
each store as `Store.excluded_by`.
"""

import contextlib
import functools
import math
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .. import config as configuration
from ..claude.names import LONGEST_PLAIN_NAME, flatten
from ..claude.repository import named_main_checkout
from ..config import Config
from ..disk import system
from ..disk.view import Disk
from ..index.read import Reader, Store, excluded, former_workspaces
from ..index.read.excluded import Applied, Trace
from ..index.read.relinks import Bond
from ..locations import home, is_within, path_and_parents
from ..text.display import folded, short_path


class Ruling(NamedTuple):
    """Why something is excluded, and for how long."""

    origin: str  # the path that the config covers, which may be an earlier or a later one
    until: float = math.inf  # when the project left this path to another folder

    @property
    def holds_now(self) -> bool:
        return self.until == math.inf


class StoreFacts(NamedTuple):
    """What tells whose notes a store holds."""

    name: str
    folder: str
    real_folder: str | None
    path: str | None
    others: Sequence[str | None]  # the workspaces that it may have, or has moved to

    @classmethod
    def of(cls, store: Store) -> "StoreFacts":
        others = (*store.candidates, store.moved_to, store.relinked_to)
        return cls(store.name, store.folder, store.real_folder, store.path, others)


class _Stay(NamedTuple):
    """A project's time at a path. Only a relink ends one, when it parts two folders' notes."""

    path: str
    until: float


class Exclusion:
    """What is excluded, by the config as it is now and a snapshot of the index.

    It is false if the config excludes nothing, and then no question costs anything. It raises
    `UnknownExclusions` for a broken config, on which a caller must copy nothing.
    """

    def __init__(self, reader: Reader | None, config: Config | None = None) -> None:
        self._reader = reader
        named = config.exclude if config else configuration.excluded_folders()
        self.configured = self._applied.folders if named is None else named
        self._rulings: dict[str, Ruling | None] = {}
        self._origins_of_folders: dict[str, str | None] = {}

    def __bool__(self) -> bool:
        return bool(self.configured)

    def has_folder(self, path: str, at: float | None = None) -> bool:
        """Whether a folder or a file belongs to an excluded project, now or at an earlier time."""
        ruling = self.ruling_for(path)
        return ruling is not None and (ruling.holds_now if at is None else at <= ruling.until)

    def has_session(self, paths: Iterable[str], file: str = "", at: float | None = None) -> bool:
        """Whether a session is excluded, as a whole.

        `paths` are the folders that it worked in and the files that it touched, `file` is its
        transcript, and `at` is when it began.
        """
        if not self:
            return False
        paths = list(paths)
        rulings = [*map(self.ruling_for, paths)]
        # A relink brings transcripts along, and a session may write to another project's store.
        for name in set(filter(None, map(_project_folder_of, [file, *paths]))):
            rulings += self._rulings_by_name(name, may_guess=not paths)
        return any(ruling and (at or 0) <= ruling.until for ruling in rulings)

    def is_named_in(self, text: str) -> bool:
        """Whether a text spells the path of an excluded folder, in full or from `~`."""
        spellings = {one for folder in self.known_folders for one in (folder, short_path(folder))}
        return any(re.search(rf"{re.escape(one)}(?![\w-])", text) for one in spellings)

    def has_store(self, store: Store) -> bool:
        return store.id in self.store_ids

    def has_destination(self, folder: str, workspace: str | None) -> bool:
        """Whether notes that are written to a folder, which need be no store yet, are excluded."""
        if not self:
            return False
        if self._reader and any(map(self.has_store, self._reader.stores_in(folder))):
            return True
        name = _project_folder_of(folder) or ""
        facts = StoreFacts(name, folder, os.path.realpath(folder), workspace, ())
        return any(ruling and ruling.holds_now for ruling in self.rulings_for_stores([facts]))

    @functools.cached_property
    def store_ids(self) -> frozenset[int]:
        """The ids of the excluded stores, removed ones too."""
        if not self or not self._reader:
            return frozenset()
        if self.configured == self._applied.folders:
            return excluded.store_ids(self._reader)
        stores = self._reader.every_store()
        rulings = self.rulings_for_stores([StoreFacts.of(store) for store in stores])
        return frozenset(
            store.id
            for store, ruling in zip(stores, rulings, strict=True)
            if ruling and ruling.holds_now
        )

    @functools.cached_property
    def visitors(self) -> frozenset[str]:
        """The ids of the sessions that a scan found to be excluded, and that still are."""
        visits = excluded.visits(self._reader) if self and self._reader else {}
        return frozenset(
            session
            for session, visit in visits.items()
            if self.has_session([visit.folder], visit.transcript, visit.began_at)
        )

    @functools.cached_property
    def known_folders(self) -> list[str]:
        """The folders that the config names, and those of excluded projects elsewhere."""
        return [*self._named_folders, *self._elsewhere] if self else []

    @property
    def stamp(self) -> str:
        """A text that changes whenever the answers may. It is empty if nothing is excluded."""
        return ascii([self.configured, sorted(self._elsewhere.items())]) if self else ""

    def rulings_for_stores(self, stores: Sequence[StoreFacts]) -> list[Ruling | None]:
        """Why each store is excluded. With an end, only its versions up to then are."""
        rulings = [self._ruling_for_store(store) for store in stores]
        # Stores that links lead to one folder have the same notes.
        by_folder: dict[str, list[Ruling | None]] = defaultdict(list)
        for store, ruling in zip(stores, rulings, strict=True):
            by_folder[store.real_folder or store.folder].append(ruling)
        return [_longest(by_folder[store.real_folder or store.folder]) for store in stores]

    def ruling_for(self, path: str) -> Ruling | None:
        """Why a folder or a file is excluded, or was."""
        if not self or not path.startswith("/"):
            return None
        if path not in self._rulings:
            rulings = []
            for spelling in {path, self._real(path)}:
                origin = self._origin_on_disk(spelling)
                rulings += [Ruling(origin) if origin else None, self._by_a_move(spelling)]
            self._rulings[path] = _longest(rulings)
        return self._rulings[path]

    def traces(self, workspaces: Iterable[str], now: float) -> tuple[Trace, ...]:
        """The excluded folders to remember: these workspaces, those above them, and earlier ones.

        A project without notes has no witness, and a worktree is deleted before its transcripts.
        """
        present = {}
        for path in {above for one in workspaces for above in path_and_parents(one)}:
            origin = self._origin_on_disk(path)
            identity = origin and self._identity_of(path)
            if origin and identity:
                present[path, *identity] = Trace(path, origin, *identity)
        earlier = {
            (one.path, one.inode, one.birth_ns): one._replace(until=one.until or now)
            for one in self._traces
        }
        return tuple(sorted((earlier | present).values(), key=lambda one: one[:3]))

    def _ruling_for_store(self, store: StoreFacts) -> Ruling | None:
        rulings = [*map(self.ruling_for, filter(None, (store.path, *store.others)))]
        for folder in {store.folder, store.real_folder or store.folder}:
            # Nearly all lie in a root's `projects`, which no look at the disk says more about.
            if not _project_folder_of(folder) or self._named_origin(folder):
                rulings.append(self.ruling_for(folder))
        is_placed = bool(store.path or any(store.others))
        own = _project_folder_of(store.folder)
        for name in {own or store.name, _project_folder_of(store.real_folder or "")}:
            if name:
                rulings += self._rulings_by_name(name, may_guess=name != own or not is_placed)
        ruling = _longest(rulings)
        if not ruling or not self._reader or ruling.holds_now:
            return ruling
        # Without versions to compare, a note that both projects wrote to cannot be divided.
        is_mixed = excluded.holds_a_note_from(self._reader, store.folder, ruling.until)
        return Ruling(ruling.origin) if is_mixed else ruling

    def _rulings_by_name(self, name: str, *, may_guess: bool) -> list[Ruling | None]:
        """The rulings for the folders that a store's name stands for, or else may stand for."""
        paths = excluded.recorded_as(self._reader, name) if self._reader else []
        if paths or not may_guess:
            return [*map(self.ruling_for, paths)]
        spelled = f"{name.lower()}-"
        return [ruling for start, ruling in self._name_starts if spelled.startswith(start)]

    def _by_a_move(self, path: str) -> Ruling | None:
        """The ruling of the nearest folders above a path that an excluded project has had."""
        return _longest(
            self._elsewhere[above]
            for above in self._elsewhere.keys() & path_and_parents(path)
            # A relink to the home folder does not take in every project below it.
            if above == path or not is_within(self._disk.home, above)
        )

    @functools.cached_property
    def _elsewhere(self) -> dict[str, Ruling]:
        """The paths outside the configured folders that excluded projects have, or have had."""
        rulings: dict[str, list[Ruling]] = defaultdict(list)
        for trace in self._traces:
            if not self._named_origin(trace.path):
                rulings[trace.path].append(Ruling(trace.origin, trace.until or math.inf))
        leads_to = self._links_between_stays()
        origins = {stay: self._origin_of_stay(stay) for stay in leads_to}
        reached = [stay for stay, origin in origins.items() if origin]
        for stay in reached:
            for other in leads_to.get(stay, ()):
                if not origins.get(other):
                    origins[other] = origins[stay]
                    reached.append(other)
            if not self._named_origin(stay.path):
                rulings[stay.path].append(Ruling(origins[stay] or "", stay.until))
        return {path: max(found, key=lambda one: one.until) for path, found in rulings.items()}

    def _origin_of_stay(self, stay: _Stay) -> str | None:
        if stay.until < math.inf:  # what stands at the path now is another project
            return self._named_origin(stay.path)
        name = _project_folder_of(stay.path)
        if name and stay.path.endswith("/memory"):  # a store whose workspace was never known
            return next(self._named_like(name), None)
        return self._origin_on_disk(stay.path)

    def _links_between_stays(self) -> dict[_Stay, list[_Stay]]:
        """For each stay, those that have its notes or its sessions too."""
        if not self._reader:
            return {}
        relinks = excluded.relinks(self._reader)
        ends = defaultdict(list)
        for one in relinks:
            if one.bond == Bond.REPLACED:
                ends[one.old].append(one.until or one.at)

        def stay_at(path: str, moment: float) -> _Stay:
            return _Stay(path, min((end for end in ends[path] if end > moment), default=math.inf))

        links: dict[_Stay, list[_Stay]] = defaultdict(list)
        for one in relinks:
            is_parted = one.bond == Bond.REPLACED
            old = _Stay(one.old, one.until or one.at) if is_parted else stay_at(one.old, one.at)
            new = stay_at(one.new, one.at)
            links[old].append(new)
            if one.bond != Bond.COPIED:
                links[new].append(old)
        for old_path, new_path in excluded.moves(self._reader):
            links[_Stay(old_path, math.inf)].append(_Stay(new_path, math.inf))
            links[_Stay(new_path, math.inf)].append(_Stay(old_path, math.inf))
        for worktree, main in former_workspaces.main_checkouts(self._reader).items():
            links[_Stay(main, math.inf)].append(_Stay(worktree, self._end_of(worktree, main)))
        return dict(links)

    def _end_of(self, worktree: str, main: str) -> float:
        """When a folder was made that is no worktree of this checkout and has its path."""
        with contextlib.suppress(OSError):
            birth = self._disk.ask(worktree, system.birth_time, worktree)
            if birth and self._disk.ask(worktree, named_main_checkout, worktree) != main:
                return birth / 1e9
        return math.inf

    def _origin_on_disk(self, path: str) -> str | None:
        """The path by which the config covers a folder, by its name or by what stands there."""
        named = self._named_origin(path)
        if named:
            return named
        for above in path_and_parents(path):
            origin = self._origin_of_folder(above)
            if origin:
                return origin + path.removeprefix(above)
        return None

    def _origin_of_folder(self, folder: str) -> str | None:
        """The excluded path that this very folder once had, or that of its main checkout."""
        known = self._origins_of_folders
        if folder not in known:
            known[folder] = None  # worktrees may point at each other
            with contextlib.suppress(OSError):
                known[folder] = self._earlier_path(folder) or self._origin_of_worktree(folder)
        return known[folder]

    def _earlier_path(self, folder: str) -> str | None:
        inode = self._disk.lstat(folder).st_ino
        if not self._reader or inode not in self._known_inodes:
            return None
        birth = self._disk.ask(folder, system.birth_time, folder)
        if birth is None:  # an inode alone is given out again at once
            return None
        traced = [one.origin for one in self._traces if (one.inode, one.birth_ns) == (inode, birth)]
        paths = [*traced, *excluded.witnessed_as(self._reader, inode, birth)]
        return next(filter(self._named_origin, paths), None)

    def _origin_of_worktree(self, folder: str) -> str | None:
        if not stat.S_ISREG(self._disk.lstat(f"{folder}/.git").st_mode):
            return None
        main = self._disk.ask(folder, named_main_checkout, folder)
        return self._origin_on_disk(main) if main else None

    def _named_origin(self, path: str) -> str | None:
        """The path as the config spells it, if it lies at or below a folder that is named there."""
        plain = folded(path)
        for folder, as_configured in self._named_folders.items():
            if is_within(plain, folded(folder)):
                depth = len(folder.rstrip("/").split("/"))
                top = "/".join(path.split("/")[:depth]) or "/"
                if top == folder or not self._are_two_folders(top, folder):
                    return as_configured + path.removeprefix(top)
        return None

    def _are_two_folders(self, one: str, other: str) -> bool:
        """Whether two paths that differ only in letter case both exist, side by side."""
        with contextlib.suppress(OSError):
            return not os.path.samestat(self._disk.lstat(one), self._disk.lstat(other))
        return False

    def _named_like(self, name: str) -> Iterator[str]:
        """The named folders at or below which a workspace would have a store of this name."""
        for folder, as_configured in self._named_folders.items():
            if f"{name.lower()}-".startswith(_name_start(folder)):
                yield as_configured

    @functools.cached_property
    def _name_starts(self) -> list[tuple[str, Ruling]]:
        """How the names of the stores at or below each excluded path begin."""
        named = {folder: Ruling(origin) for folder, origin in self._named_folders.items()}
        return [
            (_name_start(path), ruling)
            for path, ruling in (self._elsewhere | named).items()
            if path in named or not is_within(self._disk.home, path)
        ]

    @functools.cached_property
    def _named_folders(self) -> dict[str, str]:
        """Each configured folder as it is typed and where its links lead, with its spelling."""
        found = {}
        for folder in self.configured:
            found[folder] = folder
            found.setdefault(self._real(folder), folder)
            for link in self._linked_projects(folder):
                target = self._real(link)
                if not is_within(home(), target) and not is_within(folder, target):
                    found.setdefault(target, link)
        return found

    def _linked_projects(self, folder: str) -> list[str]:
        """The links that a folder of projects holds. A repository's own links are no projects."""
        with contextlib.suppress(OSError):
            names = self._disk.entries(folder)
            if ".git" not in names:
                return list(filter(self._disk.is_link, (f"{folder}/{name}" for name in names)))
        return []

    def _identity_of(self, path: str) -> tuple[int, int | None] | None:
        with contextlib.suppress(OSError):
            return self._disk.lstat(path).st_ino, self._disk.ask(path, system.birth_time, path)
        return None

    def _real(self, path: str) -> str:
        with contextlib.suppress(OSError, ValueError):
            return self._disk.resolve(path)
        return path

    @functools.cached_property
    def _traces(self) -> list[Trace]:
        return [one for one in self._applied.traces if self._named_origin(one.origin)]

    @functools.cached_property
    def _known_inodes(self) -> set[int]:
        witnessed = excluded.witnessed_inodes(self._reader) if self._reader else set()
        return witnessed | {one.inode for one in self._traces}

    @functools.cached_property
    def _applied(self) -> Applied:
        return excluded.applied(self._reader) if self._reader else Applied()

    @functools.cached_property
    def _disk(self) -> Disk:
        return Disk()


def _longest(rulings: Iterable[Ruling | None]) -> Ruling | None:
    return max(filter(None, rulings), key=lambda ruling: ruling.until, default=None)


def _name_start(folder: str) -> str:
    return f"{flatten(folder.rstrip('/')).lower()}-"[:LONGEST_PLAIN_NAME]


def _project_folder_of(path: str) -> str | None:
    """The name of the folder in a root's `projects` that a transcript or a store lies in."""
    _, found, inner = path.rpartition("/projects/-")
    return f"-{inner.partition('/')[0]}" if found else None
