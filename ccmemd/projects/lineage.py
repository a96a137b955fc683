"""Which stores are one project: those that relinks have joined."""

import functools
import math
from collections import defaultdict

from ..index.read import Event, Reader, Store
from ..index.read.relinks import Bond, PastRelink, past_relinks


class Lineage:
    """The relinks that stand, and the chains of stores that they form.

    A relinked store is *superseded* by its heir. The *live* store is the last heir.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._store = functools.cache(reader.store)
        self.relinks = [one for one in past_relinks(reader) if one.heir_id and not one.is_undone]
        self._into: dict[int | None, list[PastRelink]] = defaultdict(list)
        self._out_of: dict[int, list[PastRelink]] = defaultdict(list)
        for one in self.relinks:
            self._into[one.heir_id].append(one)
            self._out_of[one.store_id].append(one)
        self._heirs: dict[int, int] = {}
        for one in self.relinks:
            if one.bond == Bond.REPLACED:
                self._heirs.pop(one.store_id, None)
            elif one.bond == Bond.MOVED and not one.is_outlived:
                self._supersede(one.store_id, self._holder_of_copies(one))
        self._earlier: dict[int, list[int]] = defaultdict(list)
        for store_id in sorted(self._heirs):
            self._earlier[self._live_id(store_id)].append(store_id)

    def into(self, store_id: int) -> list[PastRelink]:
        """The relinks that brought notes to a store, oldest first."""
        return self._into.get(store_id, [])

    def out_of(self, store_id: int) -> list[PastRelink]:
        """The relinks that brought a store's notes to another, oldest first."""
        return self._out_of.get(store_id, [])

    def live(self, store: Store) -> Store:
        """The last heir of a store, or the store itself if it has none."""
        if not self.is_superseded(store):
            return store
        return self._store(self._live_id(store.id)) or store

    def holder_of(self, event: Event) -> Store | None:
        """The store that has an event's note now: its own, unless a relink took the note along."""
        store = self._store(event.store_id)
        relinks = [one for one in self.out_of(event.store_id) if event.id <= one.through]
        for one in relinks:
            if one.bond == Bond.REPLACED and one.covers(event.written_at):
                heir = self._store(one.heir_id or 0)
                return heir and self.live(heir)
        return self.live(store) if store and relinks else store

    def is_superseded(self, store: Store) -> bool:
        return store.id in self._heirs

    def is_settled(self, store: Store) -> bool:
        """Whether it was relinked and has nothing that its heir lacks. Ask `Projects` instead."""
        return bool(store.relinked_to) and (self.is_superseded(store) or not store.exists)

    def members(self, store: Store) -> list[Store]:
        """The project's stores, the live one last."""
        live = self.live(store)
        return [*self.earlier(live), live]

    def earlier(self, live: Store) -> list[Store]:
        """The stores that a live store has superseded."""
        stores = map(self._store, self._earlier.get(live.id, []))
        return [store for store in stores if store]

    def sources(self, store: Store) -> dict[int, float]:
        """By id, each store whose past is this one's, and its last file event that counts."""
        limits = {store.id: math.inf}
        for one in self._way_to(store):
            limits[one.store_id] = max(one.through, limits.get(one.store_id, 0))
        return limits

    def strangers_in(self, store: Store) -> list[PastRelink]:
        """The relinks that took other projects' notes out of the stores that this one has had."""
        own = self._way_to(store)
        return [
            one
            for store_id in self.sources(store)
            for one in self.out_of(store_id)
            if one.bond == Bond.REPLACED and one not in own
        ]

    def had_store_at(self, store: Store, store_id: int, moment: float) -> bool:
        """Whether one of a project's stores was its own then, and not another's at that path."""
        left = (one.at for one in self._way_to(store) if one.store_id == store_id != store.id)
        until = max(left, default=math.inf)
        others = (one.at for one in self.strangers_in(store) if one.store_id == store_id)
        return max((at for at in others if at < until), default=0) < moment <= until

    def last_between(self, old_id: int, heir_id: int) -> PastRelink | None:
        """The latest relink by which one store's notes set out for another, by any way."""
        reaches = {heir_id}
        for one in self._leading_to(heir_id):
            if one.heir_id in reaches and one.store_id == old_id:
                return one
            if one.heir_id in reaches:
                reaches.add(one.store_id)
        return None

    def keys(self, stores: list[Store]) -> dict[int, str]:
        """By id, a value that the stores of one project share: the folder of its first store."""
        default = {store.id for store in stores if store.kind.traits.is_default}
        own = {(s.root, s.path): s.id for s in stores if s.id in default and s.path}
        first: dict[int, str] = {}
        keys = {}
        for store in sorted(stores, key=lambda store: (store.id not in default, store.id)):
            live = self._live_id(store.id)
            if store.id not in default and live == store.id:
                live = self._live_id(own.get((store.root, store.path or ""), live))
            keys[store.id] = first.setdefault(live, store.folder)
        return keys

    def _way_to(self, store: Store) -> list[PastRelink]:
        """The relinks by which a project's notes came to its store, the latest first."""
        way = []
        superseded = {store.id: math.inf}
        for one in self._leading_to(store.id):
            limit = superseded.get(self._holder_of_copies(one), -1)
            if one.bond != Bond.COPIED and limit >= one.through:
                way.append(one)
                if one.bond == Bond.MOVED:
                    superseded[one.store_id] = max(one.through, superseded.get(one.store_id, 0))
        return way

    def _supersede(self, store_id: int, heir_id: int) -> None:
        self._heirs.pop(store_id, None)
        if self._live_id(heir_id) == store_id:  # it moved back
            self._heirs.pop(heir_id, None)
        if heir_id != store_id:
            self._heirs[store_id] = heir_id

    def _holder_of_copies(self, relink: PastRelink) -> int:
        """The store that a relink's copies are in now, as a later one may have taken them on."""
        while True:
            assert relink.heir_id
            onward = [
                later
                for later in self.out_of(relink.heir_id)
                if later.bond == Bond.REPLACED and later.at > relink.at and later.covers(relink.at)
            ]
            if not onward:
                return relink.heir_id
            relink = onward[0]

    def _leading_to(self, store_id: int) -> list[PastRelink]:
        """The relinks into a store, those into their stores, and so on. The latest comes first."""
        found = []
        reached = [store_id]
        for one in reached:
            found += self.into(one)
            reached += {relink.store_id for relink in self.into(one)}.difference(reached)
        return sorted(found, reverse=True)

    def _live_id(self, store_id: int) -> int:
        for _ in self._heirs:  # a bound, in case they form a ring
            if store_id not in self._heirs:
                break
            store_id = self._heirs[store_id]
        return store_id
