"""What state each project is in, and which stores and notes count."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Reader, Store
from ..index.read.relinks import Bond
from .lineage import Lineage


class ProjectState(StrEnum):
    """Where several would fit, the first one is the project's."""

    REMOVED = "removed"  # the store itself is gone
    RELINKED = "relinked"  # another store has taken its notes, and it has none that are newer
    PINNED = "pinned"
    REPLACED = "replaced"  # as MOVED, and another folder has taken the workspace's path
    MOVED = "moved"  # the workspace is known to be elsewhere, and the notes wait for a relink
    UNRESOLVED = "unresolved"
    ORPHANED = "orphaned"
    IN_USE = "in-use"


_NOT_COUNTED = (ProjectState.REMOVED, ProjectState.RELINKED)


class Project(NamedTuple):
    store: Store  # the live one
    earlier: tuple[Store, ...]  # the stores that it had before it moved
    state: ProjectState

    @property
    def label(self) -> str:
        return self.store.label

    @property
    def stores(self) -> tuple[Store, ...]:
        """All of its stores, with the live one last."""
        return (*self.earlier, self.store)


class Projects:
    """Every project of a snapshot of the index. Iterating gives those that are not removed.

    An earlier store that was written to after its relink has notes that the live store lacks.
    It stands as a project of its own, which waits for a relink, until it has had one.
    """

    def __init__(
        self, reader: Reader, stores: Iterable[Store] | None = None, at: float = math.inf
    ) -> None:
        """Take the present, or an earlier moment `at` with the `stores` as they stood then."""
        self._reader = reader
        self._given = stores
        self.lineage = Lineage(reader)
        self._relinked_later = {
            relink.store_id for relink in self.lineage.relinks if relink.at > at
        }

    def __iter__(self) -> Iterator[Project]:
        return (self._project(store, self.states[store.id]) for store in self.counted)

    @functools.cached_property
    def stores(self) -> list[Store]:
        """Every store, whether it counts or not."""
        return self._reader.every_store() if self._given is None else list(self._given)

    @functools.cached_property
    def states(self) -> dict[int, ProjectState]:
        """The state of every store, by id."""
        return {store.id: self.state_of(store) for store in self.stores}

    def stores_in(self, state: ProjectState) -> list[Store]:
        """The stores that are in a state. It costs less than making their projects."""
        return self._by_state.get(state, [])

    def in_state(self, *states: ProjectState) -> list[Project]:
        """The projects that are in one of these states. A removed project is never among them."""
        return [
            self._project(store, state)
            for state in states
            if state not in _NOT_COUNTED
            for store in self.stores_in(state)
        ]

    @functools.cached_property
    def counted(self) -> list[Store]:
        """The stores that count: one for each project that is not removed."""
        return [store for store in self.stores if self.states[store.id] not in _NOT_COUNTED]

    @property
    def relinked(self) -> list[Store]:
        """The stores that are still on disk, but count no longer since their relink."""
        return self.stores_in(ProjectState.RELINKED)

    @property
    def removed(self) -> list[Project]:
        """The projects whose store is gone, not counting stores whose notes a relink took along."""
        gone = (store for store in self.stores if store.is_removed)
        return [self._project(store) for store in gone if not self._was_left_behind(store)]

    @functools.cached_property
    def to_relink(self) -> list[Store]:
        """The stores that `relink --all` takes. A pinned one is relinked only by name."""
        waiting = (ProjectState.MOVED, ProjectState.REPLACED)
        return [
            store
            for store in self.stores
            if self.states[store.id] in waiting and store.kind.traits.is_left_by_a_move
        ]

    def of(self, store: Store) -> Project:
        """The project that a store belongs to, as its live store or as an earlier one."""
        if self.counts(store):
            return self._project(store)
        return self._project(self.lineage.live(store))

    def state_of(self, store: Store) -> ProjectState:
        """The state of this very store, which for an earlier store is not its project's."""
        if store.is_removed:
            return ProjectState.REMOVED
        if self.lineage.is_settled(store) and store.id not in self._relinked_later:
            return ProjectState.RELINKED
        if store.pinned:
            return ProjectState.PINNED
        if store.needs_relink or (store.moved_to and store.id in self._relinked_later):
            return ProjectState.REPLACED if store.exists else ProjectState.MOVED
        if store.status is Status.UNRESOLVED:
            return ProjectState.UNRESOLVED
        return ProjectState.ORPHANED if store.is_orphaned else ProjectState.IN_USE

    def counts(self, store: Store) -> bool:
        """Whether a store belongs in counts, in filtered lists and among the concerns."""
        return self.state_of(store) not in _NOT_COUNTED

    def holds_old_copies(self, store: Store) -> bool:
        """Whether the notes in a store are listed, checked and mended in a later one instead."""
        return self.lineage.is_superseded(store) or self.lineage.is_settled(store)

    def by_status(self) -> Counter[Status]:
        """How many of the stores that count have each status."""
        return Counter(store.status for store in self.counted)

    def notes_in(self, store: Store) -> int:
        """How many notes `note list` shows for a store. MEMORY.md is not one of them."""
        if store.id in self._with_memory_index:
            return max(0, store.note_count - 1)
        return store.note_count

    def key_of(self, store: Store) -> str:
        """The `project` field of the JSON, which is the same for all stores of one project."""
        return self._keys[store.id]

    def _was_left_behind(self, store: Store) -> bool:
        if self.lineage.is_superseded(store):
            return True
        relinks = self.lineage.out_of(store.id)
        if not relinks or relinks[-1].bond != Bond.REPLACED:
            return False
        return not self._reader.last_written(store.id, since=relinks[-1].at)

    def _project(self, store: Store, state: ProjectState | None = None) -> Project:
        return Project(store, tuple(self.lineage.earlier(store)), state or self.state_of(store))

    @functools.cached_property
    def _by_state(self) -> dict[ProjectState, list[Store]]:
        groups: dict[ProjectState, list[Store]] = {}
        for store in self.stores:
            groups.setdefault(self.states[store.id], []).append(store)
        return groups

    @functools.cached_property
    def _keys(self) -> dict[int, str]:
        return self.lineage.keys(self.stores)

    @functools.cached_property
    def _with_memory_index(self) -> set[int]:
        return self._reader.stores_with_memory_index()
