"""Notes that seem deleted or new, but only moved with their project."""

import functools
import math
import os

from ..classify.verdict import Status
from ..index.read import Event, Reader, Store
from ..index.read.relinks import Bond, PastRelink
from ..locations import is_within
from ..projects.lineage import Lineage


class MovedNotes:
    def __init__(self, reader: Reader, lineage: Lineage | None = None) -> None:
        self._reader = reader
        self._lineage = lineage or Lineage(reader)
        self._used_again_at = functools.cache(self._find_next_use)

    def explain(self, store: Store, file: str, event_id: int, at: float) -> bool:
        """Whether a move accounts for this deletion."""
        if store.kind.traits.is_in_workspace:
            return self._went_with_workspace(store, file)
        return any(
            one.bond == Bond.MOVED and event_id > one.through and at <= self._used_again_at(one)
            for one in self._lineage.out_of(store.id)
        )

    def origin(self, store: Store, created: Event) -> Event | None:
        """The last real write of an agent's note that only came along with its workspace."""
        if not store.kind.traits.is_in_workspace or not store.path:
            return None
        inner = store.folder.removeprefix(store.path)
        earlier = (
            event
            for old in self._stores
            if old.path
            and old.folder == old.path + inner
            and store.path in self._destinations.get(old.path, ())
            for event in self._reader.events(old.id)
            if event.file == created.file and event.event != "deleted" and event.id < created.id
        )
        last = max(earlier, default=None)
        if last is None or last.digest != created.digest:
            return None
        before = self._reader.store(last.store_id) if last.event == "created" else None
        still_earlier = self.origin(before, last) if before else None  # after several moves
        return still_earlier or last

    def _find_next_use(self, relink: PastRelink) -> float:
        """When a relinked store became a project's own again, such as a new one at its path."""
        if not relink.is_outlived:
            return math.inf
        spans = self._reader.spans(relink.store_id)
        in_use = (span for span in spans if span.status == Status.EXISTING)
        starts = (span.since for span in in_use if (span.until or math.inf) > relink.at)
        return min(starts, default=relink.at)

    def _went_with_workspace(self, store: Store, file: str) -> bool:
        from ..disk.view import Disk

        if not store.path or not is_within(store.folder, store.path):
            return False
        inner = f"{os.path.relpath(store.folder, store.path)}/{file}"
        paths = (f"{place}/{inner}" for place in self._destinations.get(store.path, ()))
        return any(not Disk().risky_mount(path) and os.path.isfile(path) for path in paths)

    @functools.cached_property
    def _stores(self) -> list[Store]:
        return self._reader.every_store()

    @functools.cached_property
    def _destinations(self) -> dict[str, set[str]]:
        """By a workspace's path, where it has moved since."""
        stores = {one.id: one for one in self._stores if not one.kind.traits.is_in_workspace}
        found: dict[str, set[str]] = {}
        for store in stores.values():
            if store.path and store.moved_to:
                found.setdefault(store.path, set()).add(store.moved_to)
        for one in reversed(self._lineage.relinks):  # the latest first, to follow several moves
            old = stores.get(one.store_id)
            if one.bond == Bond.MOVED and old and old.path:
                onward = found.get(one.workspace, ())
                found.setdefault(old.path, set()).update({one.workspace, *onward})
        return found
