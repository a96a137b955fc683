"""Under `relink.auto`, following a folder that has conversations but no store of its own.

A store's witnesses prove its move. These folders have no store, so their witnesses are in a mark.
"""

import os
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..classify import trails
from ..classify.facts import Witness
from ..claude import settings
from ..claude.repository import workspace_of
from ..disk import system
from ..disk.sighting import Presence, Sighting, sight
from ..disk.view import Disk, Site
from ..index.database import Index, get_mark, set_mark
from ..index.read import Reader, watching, workspaces
from ..index.read.journal import files_moved_in
from ..locations import in_real_folder
from ..plans import journal
from ..plans.apply import apply
from ..plans.plan import Plan
from ..projects.departures import MOVES_WITHOUT_NOTES
from ..text.display import short_path
from .late_transcripts import Busy
from .transcripts import move_idle, transcripts_in

Identity = list[Any]  # a folder's mount point, volume, instance, inode and birth time


class Followed(NamedTuple):
    busy: Busy  # the transcripts that wait for their sessions to end
    has_other_folders: bool  # so that other paths need watching


def follow(index: Index, arrivals: list[str]) -> Followed:
    """Move the idle transcripts of each such folder that has moved, and witness the new ones.

    `arrivals` are the folders that the watcher saw arrive.
    """
    disk = Disk()
    busy: Busy = {}
    with index.locked():
        with Reader() as reader:
            if journal.interrupted(reader):
                return Followed({}, False)
            saved = reader.mark(watching.FOLDERS_WITHOUT_NOTES) or {}
            in_use = workspaces.session_folders_without_a_store(reader)
        seen, lost = _look_at([*in_use, *saved], saved, disk)
        for witness in trails.trace(lost, disk, trails.Clues(arrivals, {}, list, False)).values():
            if witness.moved_to:
                waiting = _bring(index, witness.path, witness.moved_to, witness.birth or 0)
                for root, transcripts in waiting.items():
                    busy.setdefault(root, set()).update(transcripts)
                if waiting:
                    seen[witness.path] = saved[witness.path]
                # Not by a new look, since it may have moved on meanwhile.
                seen[witness.moved_to] = saved[witness.path]
        if seen != saved:
            with index.write() as connection:
                set_mark(connection, watching.FOLDERS_WITHOUT_NOTES, seen)
    return Followed(busy, seen.keys() != saved.keys())


def _identity(sighting: Sighting) -> Identity:
    assert sighting.site
    return [*sighting.site, sighting.inode, sighting.birth]


def _look_at(
    folders: Iterable[str], saved: dict[str, Identity], disk: Disk
) -> tuple[dict[str, Identity], list[Witness]]:
    """The identities to keep, and a witness for each known folder that has left its path."""
    seen = {}
    lost = []
    for folder in dict.fromkeys(folders):
        sighting = sight(disk, folder)
        if sighting.presence is Presence.LIVE:
            seen[folder] = _identity(sighting)
        elif folder in saved:
            witness = _witness(folder, *saved[folder])
            is_on_its_volume = sighting.site is not None and witness.site.is_same(sighting.site)
            if sighting.presence is Presence.MISSING and is_on_its_volume:
                lost.append(witness)
            else:
                seen[folder] = saved[folder]  # its drive may come back
    return seen, lost


def _witness(path: str, point: str, volume: str, instance: str, inode: int, birth: int) -> Witness:
    return Witness(path, system.machine_id(), Site(point, volume, instance), inode, birth)


def _bring(index: Index, old: str, new: str, birth_ns: int) -> Busy:
    """Move a folder's idle transcripts as one operation, and return the others."""
    with Reader() as reader:
        if _is_left_to_a_relink(reader, old, new):
            return {}
        moves = {
            root.path: _moves(reader, root.path, old, new, birth_ns) for root in reader.roots()
        }
    _record_move(index, old, new, birth_ns / 1e9)
    plan = Plan(f"Move the conversations of {short_path(old)} to {short_path(new)}")
    plan.is_automatic = True
    busy = {root: move_idle(plan, root, own) for root, own in moves.items() if own}
    if plan:
        apply(plan, index)
    return {root: transcripts for root, transcripts in busy.items() if transcripts}


def _record_move(index: Index, old: str, new: str, born_at: float) -> None:
    """Its sessions name the old path, so `--here` must know where that folder is now."""
    with index.write() as connection:
        moves = get_mark(connection, MOVES_WITHOUT_NOTES) or []
        own = [move[:3] for move in moves if move[1] == born_at]
        if own[-1:] != [[old, born_at, new]]:  # it comes again while a transcript is in use
            set_mark(connection, MOVES_WITHOUT_NOTES, [*moves, [old, born_at, new, time.time()]])


def _is_left_to_a_relink(reader: Reader, old: str, new: str) -> bool:
    """Whether the folder has a store by now, or moved inside a repository that has one."""
    below_repository = new.removeprefix(workspace_of(new))
    paths = [old, old.removesuffix(below_repository)]
    return any(
        store.kind.traits.is_default and not store.is_removed and store.workspace in paths
        for store in reader.stores_at(paths)
    )


def _moves(reader: Reader, root: str, old: str, new: str, birth_ns: int) -> dict[str, str]:
    """Where each transcript goes that is surely this folder's.

    Folders with like names share a project folder, and an earlier folder may have had the path.
    """
    source = settings.transcript_folder(root, old)
    target = settings.transcript_folder(root, new)
    ran_in = workspaces.folders_by_transcript(reader, root, os.path.basename(source))
    moved_in = files_moved_in(reader)
    moves = {}
    for name in transcripts_in(source) if source != target else ():
        path = f"{source}/{name}"
        is_its_own = ran_in.get(name) == old or in_real_folder(path) in moved_in
        if is_its_own and os.lstat(path).st_mtime_ns >= birth_ns:
            moves[path] = f"{target}/{name}"
    return moves
