"""Following a witnessed directory that has left its path."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .. import system
from ..claude.names import encode
from ..claude.places import Place
from ..claude.settings import memory_folder
from ..disk.sighting import Presence, sight
from ..disk.view import Disk
from ..locations import is_within, lineage
from ..times import DAY
from .facts import Facts, Witness
from .search import Wanted, is_in_trash, search
from .verdict import Evidence, Reason, Status, Verdict

QUICK_SECONDS = 0.6
THOROUGH_SECONDS = 3.0
CUT_SHORT = 0.0  # as `searched_at`: long enough ago that the next rescan searches again


class Clues(NamedTuple):
    hints: list[str]  # folders that the watcher saw arrive
    namesakes: dict[int, list[str]]  # by inode, every path at which one was witnessed
    known_parents: Callable[[], Iterable[str]]
    thorough: bool


def lost_witness(facts: Facts, verdict: Verdict) -> Witness | None:
    """The witness of the verdict's path, if that directory no longer stands there."""
    for claim in facts.claims:
        witness, sighting = claim.witness, claim.sighting
        if (
            witness is not None
            and witness.path == verdict.path
            and witness.machine == system.machine_id()
            and not witness.is_seen_in(sighting)
            and sighting.site is not None
            and witness.site.is_same(sighting.site)
            and (witness.birth is not None or sighting.presence is Presence.MISSING)
        ):
            return witness
    return None


def trace(lost: list[Witness], disk: Disk, clues: Clues) -> dict[Witness, Witness]:
    """Each witness with its trail brought up to date."""
    traced = {}
    to_search: dict[str, list[Witness]] = {}
    for witness in lost:
        place = next((p for p in _likely_places(witness, clues) if _is_at(witness, p, disk)), None)
        traced[witness] = witness._replace(found_at=place)
        if place is None and _search_is_due(witness, clues):
            to_search.setdefault(witness.site.mount_point, []).append(witness)
    for mount_point, witnesses in to_search.items():
        with contextlib.suppress(OSError):
            traced |= _search_volume(mount_point, witnesses, disk, clues)
    return traced


def with_trail(verdict: Verdict, witness: Witness, store: Place, disk: Disk) -> Verdict:
    if verdict.status is Status.EXISTING:
        if witness.found_at is None:
            return verdict
        return verdict._replace(reason=Reason.REPLACED, moved_to=witness.found_at)
    if witness.found_at is None:
        leads = dict.fromkeys(filter(None, [witness.main_checkout, *witness.leads]))
        live = (lead for lead in leads if sight(disk, lead).presence is Presence.LIVE)
        return verdict._replace(candidates=tuple(live))
    if encode(witness.found_at) == store.project or _is_used_in(store, witness.found_at, disk):
        return Verdict(Status.EXISTING, Reason.PRESENT, Evidence.WITNESSED, witness.found_at)
    return verdict._replace(reason=Reason.MOVED, moved_to=witness.found_at)


def behind_link(facts: Facts, verdict: Verdict, disk: Disk) -> Verdict:
    """Claude Code resolves links, so a workspace behind one has in effect moved to its target."""
    paths = [c.path for c in facts.claims if c.sighting.presence is Presence.SYMLINK]
    if facts.decoding and not facts.claims:
        links = (d.at for d in facts.decoding.doubts if d.reason is Reason.SYMLINK and d.at)
        paths = [link for link in links if encode(link) == facts.known.name]
    with contextlib.suppress(OSError):
        if (
            len(paths) == 1
            and sight(disk, real := disk.resolve(paths[0])).presence is Presence.LIVE
        ):
            return verdict._replace(moved_to=real)
    return verdict


def _is_used_in(store: Place, workspace: str, disk: Disk) -> bool:
    """An autoMemoryDirectory setting moves along with its workspace."""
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
        yield from (hint + last_seen[len(moved) :] for moved in lineage(last_seen) if moved != "/")


def _is_at(witness: Witness, path: str, disk: Disk) -> bool:
    return path != witness.path and not is_in_trash(path) and witness.is_seen_in(sight(disk, path))


def _search_is_due(witness: Witness, clues: Clues) -> bool:
    if witness.searched_at is None or witness.found_at is not None:
        return True
    return clues.thorough and abs(time.time() - witness.searched_at) > DAY


def _search_volume(
    mount_point: str, witnesses: list[Witness], disk: Disk, clues: Clues
) -> dict[Witness, Witness]:
    wanted = {w: Wanted(w.path, w.inode, w.birth, w.remote, w.root_commit) for w in witnesses}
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
    arguments = list(set(wanted.values())), near, fences, seconds
    outcome = disk.ask(mount_point, search, *arguments, extra_time=seconds)
    traced = {}
    for witness, one in wanted.items():
        place = outcome.found.get(one)
        traced[witness] = witness._replace(
            found_at=place if place != witness.path else None,
            leads=tuple(outcome.leads.get(one, ())),
            searched_at=time.time() if outcome.complete or clues.thorough else CUT_SHORT,
        )
    return traced
