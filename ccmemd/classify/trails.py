"""Following a witnessed directory that has left its path."""

import contextlib
import itertools
import math
import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..claude.names import encode
from ..claude.places import Place
from ..claude.settings import memory_folder
from ..disk import system
from ..disk.sighting import Presence, Sighting, sight
from ..disk.view import Disk
from ..locations import is_within, path_and_parents
from ..text.times import DAY
from .facts import Facts, Witness
from .search import Sought, search
from .verdict import Evidence, Reason, Status, Verdict

QUICK_SECONDS = 0.6
THOROUGH_SECONDS = 3.0
CUT_SHORT = 0.0  # stands for an unfinished search, and makes the next rescan search again


class Clues(NamedTuple):
    hints: list[str]  # folders that the watcher saw arrive
    namesakes: dict[int, list[str]]  # by inode, every path at which one was witnessed
    known_parents: Callable[[], Iterable[str]]
    thorough: bool


def lost_witnesses(facts: Facts, verdict: Verdict, written_at: float) -> list[Witness]:
    """The directories that were seen at the verdict's path and have left it, newest first.

    `written_at` is the time of the newest note that the index knew of before this look.
    """
    lost: list[Witness] = []
    were_stand_ins = False
    for claim in facts.claims:
        witness = claim.witness
        sighting = claim.sighting
        if witness is None or witness.path != verdict.path:
            continue
        if witness.is_seen_in(sighting):
            # The first one is back, and no note was written while others had its path.
            were_stand_ins = written_at <= (witness.replaced_at or math.inf)
        elif has_left(witness, sighting):
            lost.append(witness)
            were_stand_ins = False
    return [] if were_stand_ins else lost


def has_left(witness: Witness, sighting: Sighting) -> bool:
    """Whether what is seen at a directory's path proves that it is no longer there."""
    return (
        not witness.is_seen_in(sighting)
        and witness.machine == system.machine_id()
        and sighting.site is not None
        and witness.site.is_same(sighting.site)
        and (witness.birth is not None or sighting.presence is Presence.MISSING)
    )


def arrival_time(newcomer: Sighting, original: Witness, disk: Disk, scanned_at: float) -> float:
    """When a directory took the original's path, as nearly as the disk can still tell.

    It may have been made long before and then renamed, so its birth alone does not say. But one
    that is younger than the last full scan, and bears no trace of a rename, was made in place.
    """
    with contextlib.suppress(OSError):
        # Of a deleted original, only the folder that it was in can tell anything.
        other = original.moved_to or os.path.dirname(newcomer.at)
        renamed, has_trace = disk.ask(newcomer.at, _renamed_by, newcomer.at, other)
        birth = newcomer.birth or 0
        if birth / 1e9 > scanned_at and not has_trace:
            return birth / 1e9
        return max(birth, renamed) / 1e9
    return math.inf


def _renamed_by(old: str, new: str) -> tuple[int, bool]:
    """The time, in nanoseconds, by which a folder had been renamed from `old` to `new`.

    A rename stamps the folder and its parent. Later changes do too, so the earliest is nearest.
    It also says whether the rename has left its trace: a folder that was stamped but not modified.
    """
    stamps = []
    has_trace = False
    while True:
        parent = os.path.dirname(old)
        infos = [os.stat(path) for path in (old, new, parent)]
        stamps.append([info.st_ctime_ns for info in infos])
        has_trace |= any(info.st_ctime_ns != info.st_mtime_ns for info in infos[:2])
        if os.path.basename(old) != os.path.basename(new) or parent == old:
            return int(min(map(max, zip(*stamps, strict=True)))), has_trace
        # It may have moved with a folder above.
        old = parent
        new = os.path.dirname(new)


def trace(lost: list[Witness], disk: Disk, clues: Clues) -> dict[Witness, Witness]:
    """Each witness, with where it is now if that can be found."""
    traced = {}
    to_search: dict[str, list[Witness]] = {}
    arrivals = _arrivals(lost, disk, clues)
    for witness in lost:
        places = itertools.chain(_likely_places(witness, clues), arrivals.get(witness.inode, ()))
        place = next((path for path in places if _is_at(witness, path, disk)), None)
        traced[witness] = witness._replace(found_at=place)
        if place is None and _search_is_due(witness, clues):
            to_search.setdefault(witness.site.mount_point, []).append(witness)
    for mount_point, witnesses in to_search.items():
        with contextlib.suppress(OSError):
            traced |= _search_volume(mount_point, witnesses, disk, clues)
    return traced


def owner_of_notes(traced: list[Witness], written_at: float) -> Witness:
    """Of the directories that stood at one path in turn, the one that its store should follow.

    That is the latest that still exists, unless no note was written after it arrived.
    """
    alive = [witness for witness in traced if witness.moved_to] or traced[:1]
    for newer, older in itertools.pairwise(alive):
        if written_at > (older.replaced_at or 0):
            return newer
    return alive[-1]


def with_trail(
    verdict: Verdict, witness: Witness, others: list[Witness], store: Place, disk: Disk
) -> Verdict:
    """The verdict, given where the witness is now. `others` had its path too, and are leads."""
    found = witness.moved_to
    rivals = dict.fromkeys(other.moved_to for other in others if other.moved_to)
    if verdict.status is Status.EXISTING:
        return verdict._replace(reason=Reason.REPLACED, moved_to=found) if found else verdict
    if found is None:
        leads = dict.fromkeys(filter(None, [witness.main_checkout, *witness.leads]))
        live = (lead for lead in leads if sight(disk, lead).presence is Presence.LIVE)
        return verdict._replace(candidates=tuple(live))
    if encode(found) == store.project or _is_used_in(store, found, disk):
        return Verdict(Status.EXISTING, Reason.PRESENT, Evidence.WITNESSED, found)
    return verdict._replace(reason=Reason.MOVED, moved_to=found, candidates=tuple(rivals))


def behind_link(facts: Facts, verdict: Verdict, disk: Disk) -> Verdict:
    """The verdict with a link's target as `moved_to`, since Claude Code resolves links."""
    paths = [c.path for c in facts.claims if c.sighting.presence is Presence.SYMLINK]
    if facts.decoding and not facts.claims:
        links = (d.at for d in facts.decoding.doubts if d.reason is Reason.SYMLINK and d.at)
        paths = [link for link in links if encode(link) == facts.known.name]
    with contextlib.suppress(OSError):
        real = disk.resolve(paths[0]) if len(paths) == 1 else None
        if real and sight(disk, real).presence is Presence.LIVE:
            return verdict._replace(moved_to=real)
    return verdict


def _is_used_in(store: Place, workspace: str, disk: Disk) -> bool:
    """Whether a workspace still loads the store, through a setting that moved along with it."""
    with contextlib.suppress(OSError):
        folder = disk.ask(workspace, memory_folder, store.root, workspace)
        # A link from the new store to this one is judged with that store.
        is_set = not is_within(folder, f"{store.root}/projects") or folder == store.folder
        return is_set and disk.resolve(folder) == disk.resolve(store.folder)
    return False


def _likely_places(witness: Witness, clues: Clues) -> Iterable[str]:
    if witness.found_at:
        yield witness.found_at
    yield from clues.namesakes.get(witness.inode, ())
    last_seen = witness.found_at or witness.path
    for hint in clues.hints:
        yield from (
            hint + last_seen[len(moved) :] for moved in path_and_parents(last_seen) if moved != "/"
        )


def _arrivals(lost: list[Witness], disk: Disk, clues: Clues) -> dict[int, list[str]]:
    """By inode, what stands in the usual parent folders that changed after a fruitless search."""
    searched = [w.searched_at for w in lost if w.searched_at and w.found_at is None]
    found: dict[int, list[str]] = {}
    if searched and clues.thorough:
        for parent in {disk.home, *clues.known_parents()}:
            with contextlib.suppress(OSError):
                if not disk.risky_mount(parent) and disk.lstat(parent).st_ctime > min(searched) - 1:
                    with os.scandir(parent) as entries:
                        for entry in entries:
                            found.setdefault(entry.inode(), []).append(entry.path)
    return found


def _is_at(witness: Witness, path: str, disk: Disk) -> bool:
    return path != witness.path and witness.is_seen_in(sight(disk, path))


def _search_is_due(witness: Witness, clues: Clues) -> bool:
    if witness.searched_at is None or witness.found_at is not None:
        return True
    return clues.thorough and abs(time.time() - witness.searched_at) > DAY


def _search_volume(
    mount_point: str, witnesses: list[Witness], disk: Disk, clues: Clues
) -> dict[Witness, Witness]:
    wanted = {w: Sought(w.path, w.inode, w.birth, w.remote, w.root_commit) for w in witnesses}
    anchors = [sight(disk, os.path.dirname(w.found_at or w.path)).at for w in witnesses]
    starts = dict.fromkeys([*clues.hints, *anchors, disk.home, *clues.known_parents()])
    # A rename never crosses a mount, and `/` is too much to search.
    near = [
        start
        for start in starts
        if start != "/"
        and disk.mount_of(start).point == mount_point
        and sight(disk, start).presence is Presence.LIVE
    ]
    fences = {point for point in disk.mounts if not is_within(mount_point, point)}
    seconds = THOROUGH_SECONDS if clues.thorough else QUICK_SECONDS
    sought = list(set(wanted.values()))
    outcome = disk.ask(mount_point, search, sought, near, fences, seconds, extra_time=seconds)
    traced = {}
    for witness, one in wanted.items():
        place = outcome.found.get(one)
        traced[witness] = witness._replace(
            found_at=place if place != witness.path else None,
            leads=tuple(outcome.leads.get(one, ())),
            searched_at=time.time() if outcome.complete or clues.thorough else CUT_SHORT,
        )
    return traced
