"""The bounded search for workspaces that are no longer where they were seen."""

import os
import time
from collections import deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..claude import repository
from ..disk import system
from ..locations import home
from ..projects import identity

DEEPEST = 6
MOST_LEADS = 5
NEVER_ENTERED = frozenset(
    {".git", "node_modules", "__pycache__", "site-packages", ".venv", ".cache", ".npm", ".cargo"}
)


class Sought(NamedTuple):
    path: str
    inode: int
    birth: int | None
    remote: str | None
    root_commit: str | None


class Outcome(NamedTuple):
    found: dict[Sought, str]
    leads: dict[Sought, list[str]]  # weaker signs, strongest first
    complete: bool


def is_in_trash(path: str) -> bool:
    parts = path.split("/")
    return (
        any(p in (".Trash", ".Trashes", "$RECYCLE.BIN") or p.startswith(".Trash-") for p in parts)
        or "/Trash/files/" in path
        or "/Trash/expunged/" in path
    )


def search(
    wanted: list[Sought], starts: list[str], fences: Collection[str], seconds: float
) -> Outcome:
    """Look through one volume, nearest folders first. `fences` are folders never to touch."""
    deadline = time.monotonic() + seconds
    by_inode: dict[int, list[Sought]] = {}
    for one in wanted:
        by_inode.setdefault(one.inode, []).append(one)
    namesakes: dict[str, list[str]] = {os.path.basename(one.path): [] for one in wanted}
    found: dict[Sought, str] = {}
    checkouts = []
    for path, names in walk(starts, fences):
        try:
            inode = os.lstat(path).st_ino
        except OSError:
            continue
        for one in by_inode.get(inode, ()):
            if one.birth is not None and one.birth == system.birth_time(path):
                found[one] = path
        if len(found) == len(wanted):
            return Outcome(found, {}, True)
        name = os.path.basename(path)
        if name in namesakes and not is_in_trash(path):
            namesakes[name].append(path)
        if ".git" in names and not is_in_trash(path):
            checkouts.append(path)
        if time.monotonic() > deadline:
            break
    lost = [one for one in wanted if one not in found]
    clones = _clones(lost, checkouts, deadline)
    leads = {}
    for one in lost:
        signs = dict.fromkeys(clones[one] + namesakes[os.path.basename(one.path)][: MOST_LEADS + 1])
        leads[one] = [path for path in signs if path != one.path][:MOST_LEADS]
    return Outcome(found, leads, time.monotonic() <= deadline)


def walk(starts: list[str], fences: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Each folder with the names in it, nearest first. Links are not followed."""
    queue = deque((start, 0) for start in dict.fromkeys(starts) if start not in fences)
    left_out = {*starts, *fences, *system.guarded_folders(home())}
    while queue:
        path, depth = queue.popleft()
        names = []
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    names.append(entry.name)
                    # A fence goes first, since asking what it is could hang.
                    is_open = depth < DEEPEST and entry.path not in left_out
                    if (
                        is_open
                        and entry.is_dir(follow_symlinks=False)
                        and entry.name not in NEVER_ENTERED
                    ):
                        queue.append((entry.path, depth + 1))
        except PermissionError:
            pass
        except OSError:
            continue
        yield path, names


def _clones(lost: list[Sought], checkouts: list[str], deadline: float) -> dict[Sought, list[str]]:
    """For each lost workspace, the checkouts with its remote, or else with its first commit."""
    names = {os.path.basename(one.path) for one in lost}
    checkouts = sorted(checkouts, key=lambda path: os.path.basename(path) not in names)
    clones: dict[Sought, list[str]] = {one: [] for one in lost}

    def add(checkout: str, found: identity.Identity, wanted: list[Sought]) -> None:
        for one in wanted:
            if identity.git_has_something_in_common(identity.remembered(one.path, [one]), found):
                clones[one].append(checkout)

    with_remote = [one for one in lost if one.remote]
    if with_remote:
        for path, remote in repository.ask_each(repository.remote_of, checkouts, deadline).items():
            add(path, identity.Identity(path, None, remote=remote), with_remote)
    rooted = [one for one in lost if one.root_commit and not clones[one]]
    if rooted:
        commits = repository.ask_each(repository.root_commit_of, checkouts, deadline)
        for path, commit in commits.items():
            add(path, identity.Identity(path, None, root_commit=commit), rooted)
    return clones
