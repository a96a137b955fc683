"""A store as it will be once it is mended, so that the checks can be run on the result."""

import functools
import os
import time

from ..claude.files import MEMORY_INDEX, is_note_name
from ..disk.digests import digest_of
from ..errors import Failure
from ..index.read import Store
from ..locations import is_within
from ..plans.plan import Change, Plan
from ..text.display import short_path
from .checked_store import CheckedStore
from .lookups import Lookups

_SECOND_NS = 10**9
_OUTDATED_BY_AN_EDIT = [
    name
    for name, member in vars(CheckedStore).items()
    if isinstance(member, functools.cached_property) and name != "history"
]


class DraftStore(CheckedStore):
    """A store as `plan` leaves it, with further edits that reach a plan only through `add_to`."""

    def __init__(self, store: Store, lookups: Lookups, plan: Plan) -> None:
        super().__init__(store, lookups)
        self.plan = plan
        self.edits = 0
        self._contents: dict[str, bytes | None] = {}
        self._originals: dict[str, bytes | None] = {}  # of the files that it changed
        self._remarks: dict[str, dict[str, None]] = {}
        self._taken_in: list[str] = []
        for step in plan.steps:
            if isinstance(step, Change) and is_within(step.path, store.notes_folder):
                self._follow(step)
        self._newest_mtime = max(self.mtimes.values(), default=0)

    def content(self, file: str) -> bytes | None:
        return self._contents[file] if file in self._contents else super().content(file)

    def lacks(self, file: str) -> bool:
        return self._contents[file] is None if file in self._contents else super().lacks(file)

    @property
    def index(self) -> bytes:
        return self.content(MEMORY_INDEX) or b""

    def put(self, file: str, content: bytes | None, why: str, mtime_ns: int | None = None) -> None:
        """Write a file, or remove it if `content` is None.

        A fix teaches Claude nothing, so no file gets younger by it: one that is edited keeps its
        age, and a new one is as old as the store's newest.
        """
        before = self.content(file)
        if content == before:
            return
        self._originals.setdefault(file, before)
        self._remarks.setdefault(file, {})[why] = None
        self.edits += 1
        self._set(file, content, mtime_ns or self.mtimes.get(file) or self._newest_mtime)

    def take_in(self, path: str, file: str) -> None:
        """Move a note from outside into the store."""
        state = self.plan.state(path)
        if state and self.lacks(file):
            self.put(file, state.content, "from beside memory/", state.mtime_ns)
            self.remove_outside(path)

    def remove_outside(self, path: str) -> None:
        self._taken_in.append(path)

    def add_to(self, plan: Plan) -> None:
        """Add the edits: notes first and removals last, so that an interruption loses no text."""
        for file, original in self._originals.items():
            path = f"{self.store.folder}/{file}"
            if self.plan.read(path) != original:
                raise Failure(f"{short_path(path)} has just changed", "Run the command again.")
        for file in sorted(self._originals, key=lambda f: (self.lacks(f), f == MEMORY_INDEX)):
            path = f"{self.store.folder}/{file}"
            remark = ", ".join(self._remarks[file])
            content = self._contents[file]
            if content is None:
                plan.remove(path, remark=remark)
            else:
                plan.write(path, content, self._mtime_to_write(file, content), remark=remark)
        for path in self._taken_in:
            plan.remove(path, remark="moved into memory/")

    def _mtime_to_write(self, file: str, content: bytes) -> int | None:
        mtime_ns = self.mtimes[file]
        original = self._originals[file]
        # Backup tools pass over a file whose size and time are both unchanged.
        if original is not None and len(original) == len(content):
            return mtime_ns + _SECOND_NS
        return mtime_ns or None

    def _follow(self, step: Change) -> None:
        file = os.path.relpath(step.path, self.store.notes_folder)
        if not is_note_name(file):
            return
        if step.after is None:
            self._set(file, None, 0)
        else:
            now = time.time_ns()
            self._set(file, step.after.content, step.after.mtime_ns or self.mtimes.get(file, now))

    def _set(self, file: str, content: bytes | None, mtime_ns: int) -> None:
        self._contents[file] = content
        if content is None:
            self.digests.pop(file, None)
        else:
            self.digests[file] = digest_of(content)
            self.mtimes[file] = mtime_ns
        for name in _OUTDATED_BY_AN_EDIT:
            vars(self).pop(name, None)
