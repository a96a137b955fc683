"""One walk through the home folder, for every folder that a lost workspace could have become."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..classify.search import is_in_trash, walk
from ..claude import repository
from ..claude.names import flatten
from ..disk.sighting import Presence, sight
from ..disk.view import Disk
from ..index.read import Reader
from ..locations import data_folder, is_within, lineage
from ..text.progress import progress
from .clues import Clue, Sort

_REPORT_EVERY = 256  # folders


class Searched(NamedTuple):
    holders: dict[Clue, set[str]]  # the folders of which each clue is true
    by_name: dict[str, list[str]]  # folders, by the spelling of their name in a store's name
    checkouts: set[str]
    folder_count: int
    is_complete: bool


def name_endings(store_name: str) -> list[str]:
    """Whatever the workspace's own name could be, since a hyphen may or may not be a slash."""
    return [store_name[at + 1 :] for at, letter in enumerate(store_name) if letter == "-"]


def search_home(
    reader: Reader, disk: Disk, clues: Collection[Clue], names: Iterable[str], seconds: float
) -> Searched:
    deadline = time.monotonic() + seconds
    by_last_part: dict[str, list[Clue]] = defaultdict(list)
    for clue in clues:
        if clue.sort is not Sort.BRANCH:
            by_last_part[clue.text.rpartition("/")[2]].append(clue)
    branches = {clue.text for clue in clues if clue.sort is Sort.BRANCH}
    holders: dict[Clue, set[str]] = defaultdict(set)
    by_name: dict[str, list[str]] = {name: [] for name in names}
    checkouts: set[str] = set()
    wanted, done, is_complete = frozenset(by_last_part), 0, True
    with progress("Searching for workspaces") as report:
        for path, entries in walk(_starts(reader, disk), _fences(reader, disk)):
            if done % _REPORT_EVERY == 0:
                report(done, 0)
            if time.monotonic() >= deadline:
                is_complete = False
                break
            done += 1
            namesakes = by_name.get(flatten(path.rpartition("/")[2]))
            files, is_checkout = wanted.intersection(entries), ".git" in entries
            if namesakes is None and not files and not is_checkout or is_in_trash(path):
                continue
            if namesakes is not None:
                namesakes.append(path)
            if is_checkout:
                checkouts.add(path)
            for file in files:
                for clue in by_last_part[file]:
                    if clue.sort is Sort.FILE_NAME:
                        holders[clue].add(next((p for p in lineage(path) if p in checkouts), path))
                    elif (whole := f"{path}/{file}").endswith(f"/{clue.text}"):
                        holders[clue].add(whole[: -len(clue.text) - 1])
    if branches:
        answers = repository.ask_each(repository.branches_of, sorted(checkouts), deadline)
        is_complete &= len(answers) == len(checkouts)
        for checkout, own in answers.items():
            for branch in branches & own:
                holders[Clue(Sort.BRANCH, branch)].add(checkout)
    return Searched(holders, by_name, checkouts, done, is_complete)


def _starts(reader: Reader, disk: Disk) -> list[str]:
    """The home folder, and what is left of the folders that workspaces are or were in."""
    paths = {path for s in reader.stores() for path in (s.workspace, s.moved_to) if path}
    parents = sorted({os.path.dirname(path) for path in paths if not disk.risky_mount(path)})
    sightings = (sight(disk, parent) for parent in parents)
    near = (one.at for one in sightings if one.presence in (Presence.LIVE, Presence.MISSING))
    return [*(path for path in near if not is_within(disk.home, path)), disk.home]


def _fences(reader: Reader, disk: Disk) -> set[str]:
    ours = [data_folder(), *(root.path for root in reader.roots())]
    return {*filter(disk.risky_mount, disk.mounts), *map(os.path.realpath, ours)}
