"""Keeping watches on the folders that are worth watching."""

import errno
import logging
from collections.abc import Collection, Iterator
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from ccmemd.disk import system
from ccmemd.disk.sighting import Presence, sight
from ccmemd.disk.view import Disk
from ccmemd.locations import path_and_parents

from .events import AboveWorkspaces, InStores
from .inbox import Inbox, Request, Target
from .parent_polling import PolledFolders
from .watch_targets import WatchTargets

# Each costs a thread. Deeper folders than these are left to the rescans.
MOST_PARENTS = 500
_COMINGS_AND_GOINGS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    events.EventsLostEvent,
]


class _Watch(NamedTuple):
    handle: ObservedWatch
    identity: tuple[int, int, int | None]


class _Watches:
    """Watches with one filter. Two filters on a folder in one observer overwrite each other."""

    def __init__(
        self, handler: events.FileSystemEventHandler, kinds: list[type[events.FileSystemEvent]]
    ) -> None:
        self._handler = handler
        self._kinds = kinds
        self._set: dict[str, _Watch] = {}
        self.limited = False
        self.observer = Observer()
        self.observer.start()

    def poll(self) -> bool:
        return self.observer.is_alive()

    def follow(self, wanted: dict[str, bool], replaced: Collection[str]) -> Iterator[str]:
        """Watch the wanted folders, recursively where True, and yield each that is newly set."""
        disk = Disk()
        self.limited = False
        # Setting a watch on a hung mount would block the observer for good.
        seen = {path: sight(disk, path) for path in wanted if not disk.risky_mount(path)}
        live = {
            path: (one.device, one.inode, one.birth)
            for path, one in seen.items()
            if one.presence is Presence.LIVE
        }
        for path, watch in list(self._set.items()):
            if live.get(path) != watch.identity or any(
                p in replaced for p in path_and_parents(path)
            ):
                self.observer.unschedule(self._set.pop(path).handle)
        for path in sorted(live.keys() - self._set.keys()):
            try:
                handle = self.observer.schedule(
                    self._handler, path, recursive=wanted[path], event_filter=self._kinds
                )
            except OSError as error:
                self.limited |= error.errno in (errno.ENOSPC, errno.EMFILE)
                continue
            self._set[path] = _Watch(handle, live[path])
            yield path


class Watcher(logging.Handler):
    """All the daemon's watches.

    It is also a log handler, since past start-up watchdog reports its limit only in its log.
    """

    def __init__(self, inbox: Inbox) -> None:
        super().__init__(logging.WARNING)
        self._inbox = inbox
        self._inside = InStores(inbox)
        self._above = AboveWorkspaces(inbox)
        # With modify events every append to a transcript costs as much as a note, so a write in
        # place is told by its closing wherever that is reported.
        written = events.FileClosedEvent if system.LINUX else events.FileModifiedEvent
        self._stores = _Watches(self._inside, [*_COMINGS_AND_GOINGS, written])
        self._parents = (
            _Watches(self._above, _COMINGS_AND_GOINGS)
            if system.LINUX
            else PolledFolders(self._above)
        )
        self._has_holes = False
        logging.getLogger("watchdog").addHandler(self)
        logging.getLogger("watchdog").propagate = False

    @property
    def limited(self) -> bool:
        return self._has_holes or self._stores.limited or self._parents.limited

    @property
    def with_a_store(self) -> set[tuple[str, str]]:
        return self._inside.targets.with_a_store

    @property
    def unproven(self) -> set[tuple[str, str]]:
        return self._inside.targets.unproven

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Unable to watch") and not self._has_holes:
            self._has_holes = True
            self._inbox.request(Request.RESCAN)

    def poll(self) -> bool:
        """Called every few seconds. Returns whether every watch is still at work."""
        return self._stores.poll() and self._parents.poll()

    def mount_changed(self, point: str) -> None:
        self._above.replaced(point)

    def follow(
        self, targets: WatchTargets | None, replaced: Collection[str], *, mend: bool = False
    ) -> set[Target]:
        """Set the watches, and return the stores that may have changed unseen before that.

        With no `targets` they stay the same. `mend` sets anew the watches that the limit cut short.
        """
        before = self._inside.targets
        targets = targets or before
        self._inside.targets = self._above.targets = targets
        if mend and self._has_holes:
            self._has_holes = False
            replaced = {*replaced, *targets.projects, *targets.trees}
        # An event at a path that nothing depended on until now has been passed over.
        unseen: set[Target] = set(targets.unproven - before.unproven)
        for path in targets.dependents.keys() - before.dependents.keys():
            unseen.update(targets.dependents[path])
        trees = dict.fromkeys(targets.roots, False)
        trees.update(dict.fromkeys([*targets.projects, *targets.trees], True))
        for path in self._stores.follow(trees, replaced):
            unseen.update(targets.trees.get(path, ()))
            if path in targets.projects and not mend:
                self._inbox.request(Request.RESCAN)
        parents = sorted(targets.parents(), key=lambda path: (path.count("/"), path))[:MOST_PARENTS]
        for path in self._parents.follow(dict.fromkeys(parents, False), replaced):
            unseen.update(targets.dependents.get(path, ()))
        return unseen
