"""One walk through the home folder, for every folder that a lost workspace could have become."""

import functools
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeVar

from ..classify.search import is_in_trash, walk
from ..claude import repository
from ..claude.names import flatten
from ..disk.sighting import Presence, sight
from ..disk.view import Disk
from ..index.read import Reader
from ..locations import data_folder, is_within, path_and_parents
from ..projects import identity
from ..projects.identity import Identity
from ..text.progress import progress
from . import containers
from .clues import Clue, Sort

_Answer = TypeVar("_Answer")
_REPORT_EVERY = 256  # folders


class HomeWalk:
    """What the disk and git tell in a limited time. Several searches can share it."""

    def __init__(self, reader: Reader, disk: Disk, seconds: float) -> None:
        self.is_complete = True
        self.checkouts: set[str] = set()
        # The names in a folder are joined by slashes, since a list of each takes much more memory.
        self._listings: list[tuple[str, str]] = []
        deadline = time.monotonic() + seconds
        with progress("Searching for workspaces") as report:
            for folder, entries in walk(_starts(reader, disk), _fences(reader, disk)):
                if self.folder_count % _REPORT_EVERY == 0:
                    report(self.folder_count, 0)
                if time.monotonic() >= deadline:
                    self.is_complete = False
                    break
                self._listings.append((folder, "/".join(entries)))
                if ".git" in entries and not is_in_trash(folder):
                    self.checkouts.add(folder)
        self._seconds_left = deadline - time.monotonic()

    def __iter__(self) -> Iterator[tuple[str, list[str]]]:
        """Each folder with the names in it, nearest first."""
        for folder, names in self._listings:
            yield folder, names.split("/") if names else []

    @property
    def folder_count(self) -> int:
        return len(self._listings)

    @functools.cached_property
    def remotes(self) -> dict[str, str | None]:
        return self._ask_checkouts(repository.remote_of)

    @functools.cached_property
    def branches(self) -> dict[str, set[str]]:
        return self._ask_checkouts(repository.branches_of)

    def _ask_checkouts(self, question: Callable[[str], _Answer]) -> dict[str, _Answer]:
        deadline = time.monotonic() + self._seconds_left
        answers = repository.ask_each(question, sorted(self.checkouts), deadline)
        self._seconds_left = deadline - time.monotonic()
        self.is_complete &= len(answers) == len(self.checkouts)
        return answers


class HomeSearch:
    """What is sought, and after `run` what was found."""

    def __init__(self, clues: Collection[Clue], names: Iterable[str]) -> None:
        self.holders: dict[Clue, set[str]] = defaultdict(set)  # the folders that each clue fits
        # Folders, by the spelling of their name in a store's name.
        self.by_name: dict[str, list[str]] = {name: [] for name in names}
        self.checkouts: set[str] = set()
        self.dev_containers: set[str] = set()
        self._clues = clues
        self._by_file_name: dict[str, list[Clue]] = defaultdict(list)
        for clue in clues:
            if clue.is_about_a_file:
                self._by_file_name[os.path.basename(clue.text)].append(clue)

    def run(self, walked: HomeWalk) -> None:
        for folder, entries in walked:
            self._examine(folder, entries)
        self._find_remotes(walked)
        self._find_branches(walked)

    def _examine(self, folder: str, entries: list[str]) -> None:
        namesakes = self.by_name.get(flatten(folder.rpartition("/")[2]))
        files = self._by_file_name.keys() & entries
        is_checkout = ".git" in entries
        has_container = not containers.SETTINGS.keys().isdisjoint(entries)
        is_of_interest = namesakes is not None or files or is_checkout or has_container
        if not is_of_interest or is_in_trash(folder):
            return
        if namesakes is not None:
            namesakes.append(folder)
        if is_checkout:
            self.checkouts.add(folder)
        if has_container:
            self.dev_containers.add(folder)
        for file in files:
            self._note_file(folder, file)

    def _note_file(self, folder: str, file: str) -> None:
        path = f"{folder}/{file}"
        for clue in self._by_file_name[file]:
            if clue.sort is Sort.FILE_NAME:
                checkouts = (above for above in path_and_parents(folder) if above in self.checkouts)
                self.holders[clue].add(next(checkouts, folder))
            elif path.endswith(f"/{clue.text}"):
                self.holders[clue].add(path.removesuffix(f"/{clue.text}"))

    def _find_remotes(self, walked: HomeWalk) -> None:
        wanted = [clue for clue in self._clues if clue.sort is Sort.REMOTE]
        for clue in wanted:
            named = Identity(None, None, clue.text)
            for checkout, remote in walked.remotes.items():
                if identity.git_has_something_in_common(named, Identity(None, None, remote)):
                    self.holders[clue].add(checkout)

    def _find_branches(self, walked: HomeWalk) -> None:
        wanted = {clue.text for clue in self._clues if clue.sort is Sort.BRANCH}
        if not wanted:
            return
        for checkout, own in walked.branches.items():
            for branch in wanted & own:
                self.holders[Clue(Sort.BRANCH, branch)].add(checkout)


def _starts(reader: Reader, disk: Disk) -> list[str]:
    """What is left of the folders that workspaces are or were in, and then the home folder."""
    parents = set()
    for store in reader.stores():
        for path in filter(None, (store.workspace, store.moved_to)):
            if not disk.risky_mount(path):
                parents.add(os.path.dirname(path))
    starts = []
    for parent in sorted(parents):
        sighting = sight(disk, parent)
        is_a_folder = sighting.presence in (Presence.LIVE, Presence.MISSING)
        if is_a_folder and not is_within(disk.home, sighting.at):
            starts.append(sighting.at)
    return [*starts, disk.home]


def _fences(reader: Reader, disk: Disk) -> set[str]:
    """The folders never to enter: mounts that could hang, and ccmemd's and Claude Code's own."""
    ours = [data_folder(), *(root.path for root in reader.roots())]
    return {*filter(disk.risky_mount, disk.mounts), *map(os.path.realpath, ours)}
