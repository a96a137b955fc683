"""The daemon's list of transcripts that have changed, which spares `recall` a look at them all.

The first line gives the list an id. Whoever has looked at every transcript since a list began
need only look at those on it from then on. When the daemon may have missed something, it begins
a new list.
"""

import contextlib
import json
import os
import threading
from typing import NamedTuple

from .. import locations
from ..claude.files import read_regular
from ..disk import atomic
from . import daemon_state

_LONGEST = 500  # entries; one look at everything is then cheaper than these on every call


class ActiveTranscripts(NamedTuple):
    list_id: str
    paths: set[str]  # transcripts, and project folders that came or went


def read(roots: list[str]) -> ActiveTranscripts | None:
    """None unless a running daemon watches the transcripts of all these roots."""
    try:
        head, *entries = map(json.loads, read_regular(_file()).splitlines())
        if not (daemon := daemon_state.read()) or daemon.pid != head["pid"]:
            return None
        ours = {os.path.realpath(root): root for root in roots if os.path.isdir(f"{root}/projects")}
        spelt = {root: ours.get(os.path.realpath(root)) for root in head["roots"]}
        paths = {f"{spelt[root]}/projects/{inner}" for root, inner in entries if spelt.get(root)}
        is_covered = set(ours.values()) <= set(spelt.values())
        return ActiveTranscripts(head["id"], paths) if is_covered else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


class ActiveTranscriptsWriter:
    """The daemon's end. A transcript costs one line, however often it is written to."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._listed: set[tuple[str, str]] = set()
        self.roots: list[str] = []
        self.begin([])

    def begin(self, roots: list[str] | None = None) -> None:
        """A new list, of these roots or else of the same ones."""
        with self._lock:
            self.roots, self._listed = self.roots if roots is None else roots, set()
            head = {"id": os.urandom(8).hex(), "pid": os.getpid(), "roots": self.roots}
            try:
                atomic.write(_file(), f"{json.dumps(head)}\n".encode())
            except OSError:
                self._withdraw()

    def add(self, root: str, inner: str) -> None:
        """`inner` is a path below the root's `projects`."""
        with self._lock:
            if not self.roots or (root, inner) in self._listed:
                return
            if len(self._listed) == _LONGEST:
                self.begin()
            self._listed.add((root, inner))
            try:
                with open(os.open(_file(), os.O_WRONLY | os.O_APPEND), "w") as stream:
                    stream.write(f"{json.dumps([root, inner])}\n")
            except OSError:
                self._withdraw()

    def _withdraw(self) -> None:
        """No list is better than one with a gap. The next rescan begins another."""
        self.roots = []
        with contextlib.suppress(OSError):
            os.unlink(_file())


def _file() -> str:
    return os.path.join(locations.data_folder(), "active-transcripts.jsonl")
