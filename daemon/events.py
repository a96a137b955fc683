"""Turning file events into work. An event only says where to look, never what happened."""

import os

from watchdog.events import EventsLostEvent, FileSystemEvent, FileSystemEventHandler

from ccmemd.claude.places import SESSION_NOTES
from ccmemd.locations import path_and_parents

from .inbox import Inbox, Request
from .watch_targets import WatchTargets

_ROOT_FILES = (SESSION_NOTES, "settings.json", "settings.local.json")
_INNER_STORES = ("session-memory", "team-memory")


class _Handler(FileSystemEventHandler):
    def __init__(self, inbox: Inbox) -> None:
        self.inbox = inbox
        self.targets = WatchTargets()

    def dispatch(self, event: FileSystemEvent) -> None:
        if isinstance(event, EventsLostEvent):
            self.inbox.request(Request.RESCAN)
            return
        for path in filter(None, (event.src_path, event.dest_path)):
            self.handle(os.fsdecode(path), event)

    def handle(self, path: str, event: FileSystemEvent) -> None:
        raise NotImplementedError


class InStores(_Handler):
    """Handles events inside Claude Code's folder, and inside stores that lie elsewhere."""

    def handle(self, path: str, event: FileSystemEvent) -> None:
        targets = self.targets
        parent, _, name = path.rpartition("/")
        if name in _ROOT_FILES and parent in targets.roots:
            self.inbox.touch([targets.roots[parent]])
        for folder in path_and_parents(path):
            if folder in targets.trees:
                self.inbox.touch(targets.trees[folder])
            if folder in targets.projects and folder != path:
                self._in_project(targets.projects[folder], path, path[len(folder) + 1 :], event)

    def _in_project(self, root: str, path: str, inner: str, event: FileSystemEvent) -> None:
        name, *below = inner.split("/")
        if not below or below[0] == "memory":
            may_be_link = len(below) <= 1 and not event.is_directory
            self.inbox.touch([(root, name)], replaced=path if may_be_link else None)
        elif any(part in _INNER_STORES for part in below[:2]):
            self.inbox.touch([(root, name)])
        elif len(below) == 1 and path.endswith(".jsonl"):
            self.inbox.note_transcript((root, name))
            # A folder with no store is witnessed when a session begins there.
            is_new = event.event_type == "created" and (root, name) not in self.targets.with_a_store
            if is_new or (root, name) in self.targets.unproven:
                self.inbox.touch([(root, name)])


class AboveWorkspaces(_Handler):
    """Handles entries that come or go in the folders above workspaces, stores and roots."""

    def handle(self, path: str, event: FileSystemEvent) -> None:
        if event.is_directory and event.event_type != "deleted":
            self.inbox.note_arrival(os.fsdecode(event.dest_path or event.src_path))
        self.replaced(path)

    def replaced(self, path: str) -> None:
        if path in self.targets.dependents:
            self.inbox.touch(self.targets.dependents[path], replaced=path)
        if path in self.targets.above_roots:
            self.inbox.touch([], replaced=path)
            self.inbox.request(Request.RESCAN)
