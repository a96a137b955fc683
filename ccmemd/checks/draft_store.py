"""A store as it will be once it is mended, so that the checks can be run on the result."""

import functools
import os

from ..claude.files import MEMORY_INDEX, is_note_name
from ..errors import Failure
from ..index.read import Store
from ..locations import is_within
from ..plans.plan import Change, Plan
from ..text.display import short_path
from .checked_store import CheckedStore
from .lookups import Lookups

_PLANNED = "planned"  # in place of a digest


class DraftStore(CheckedStore):
    """It begins as `plan` leaves the store. Its own changes reach a plan only through `add_to`."""

    def __init__(self, store: Store, lookups: Lookups, plan: Plan) -> None:
        super().__init__(store, lookups)
        self.plan = plan
        self.edits = 0
        self._contents: dict[str, bytes | None] = {}
        self._originals: dict[str, bytes | None] = {}  # of the files that it changed
        self._remarks: dict[str, dict[str, None]] = {}
        self._new_mtimes: dict[str, int | None] = {}
        self._taken_in: list[str] = []
        for step in plan.steps:
            if isinstance(step, Change) and is_within(step.path, store.notes_folder):
                file = os.path.relpath(step.path, store.notes_folder)
                if is_note_name(file):
                    self._set(file, *(step.after[:2] if step.after else (None, None)))

    def content(self, file: str) -> bytes | None:
        return self._contents[file] if file in self._contents else super().content(file)

    def lacks(self, file: str) -> bool:
        return self._contents[file] is None if file in self._contents else super().lacks(file)

    @property
    def index(self) -> bytes:
        return self.content(MEMORY_INDEX) or b""

    def put(self, file: str, content: bytes | None, why: str, mtime_ns: int | None = None) -> None:
        """None removes the file."""
        if content != (before := self.content(file)):
            self._originals.setdefault(file, before)
            self._remarks.setdefault(file, {})[why] = None
            self._new_mtimes[file] = mtime_ns
            self.edits += 1
            self._set(file, content, mtime_ns)

    def take_in(self, path: str, file: str) -> None:
        """Move a note from outside into the store."""
        if (state := self.plan.state(path)) and self.lacks(file):
            self.put(file, state.content, "from beside memory/", state.mtime_ns)
            self.remove_outside(path)

    def remove_outside(self, path: str) -> None:
        self._taken_in.append(path)

    def add_to(self, plan: Plan) -> None:
        """Notes first and removals last, so that an interruption loses no text."""
        for file, original in self._originals.items():
            if self.plan.read(path := f"{self.store.folder}/{file}") != original:
                raise Failure(f"{short_path(path)} has just changed", "Run the command again.")
        for file in sorted(self._originals, key=lambda f: (self.lacks(f), f == MEMORY_INDEX)):
            path, remark = f"{self.store.folder}/{file}", ", ".join(self._remarks[file])
            if (content := self._contents[file]) is None:
                plan.remove(path, remark=remark)
            else:
                plan.write(path, content, self._new_mtimes[file], remark=remark)
        for path in self._taken_in:
            plan.remove(path, remark="moved into memory/")

    def _set(self, file: str, content: bytes | None, mtime_ns: int | None) -> None:
        self._contents[file] = content
        if content is None:
            self.digests.pop(file, None)
        else:
            self.digests[file] = _PLANNED
            self.mtimes[file] = self.mtimes.get(file, 0) if mtime_ns is None else mtime_ns
        self.notes = [name for name in self.digests if name != MEMORY_INDEX]
        for name, member in vars(CheckedStore).items():
            if isinstance(member, functools.cached_property) and name != "history":
                vars(self).pop(name, None)
