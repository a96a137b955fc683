"""Bringing along the transcripts that were in use when `relink.auto` relinked their project."""

import os
from typing import NamedTuple

from ..classify.verdict import Status
from ..claude.running_sessions import of_running_sessions
from ..disk import system
from ..index.database import Index
from ..index.read import Reader, Store, workspaces
from ..index.read.journal import LATE_TRANSCRIPTS, undone_moves
from ..index.read.relinks import Bond, past_relinks
from ..locations import in_real_folder, path_and_parents
from ..plans import journal
from ..plans.apply import apply
from ..plans.plan import Plan
from .transcripts import move_idle, transcript_moves

Busy = dict[str, set[str]]  # transcripts, by their root


class _Left(NamedTuple):
    store: Store
    place: str
    relinked_at: float


def bring(index: Index, watched_since: float) -> Busy:
    """Move those that are idle now, in one operation for each store, and return the others.

    `watched_since` is when this daemon began to watch.
    """
    busy: Busy = {}
    with index.locked():
        with Reader() as reader:
            waiting = _with_transcripts_left(reader)
            if not waiting or journal.interrupted(reader):
                return {}
            wanted = [(left.store, _moves(reader, left, watched_since)) for left in waiting]
        for store, moves in wanted:
            plan = Plan(LATE_TRANSCRIPTS + store.label)
            plan.is_automatic = True
            in_use = move_idle(plan, store.root, moves)
            if in_use:
                busy.setdefault(store.root, set()).update(in_use)
            if plan:
                apply(plan, index)
    return busy


def are_all_in_use(busy: Busy) -> bool:
    """Whether there are some, and none of their sessions has ended. This is cheap to ask."""
    return bool(busy) and all(
        of_running_sessions(root, some) == some for root, some in busy.items()
    )


def _moves(reader: Reader, left: _Left, watched_since: float) -> dict[str, str]:
    """The moves that nobody has undone, of the transcripts that are surely this project's.

    One that began while nobody watched may be of a folder that had the old path for a while.
    """
    put_back = undone_moves(reader)
    moves = {}
    for old, new in transcript_moves(reader, left.store, left.place, has_left=True).items():
        began = (system.birth_time(old) or os.lstat(old).st_mtime_ns) / 1e9
        if not left.relinked_at < began < watched_since and in_real_folder(old) not in put_back:
            moves[old] = new
    return moves


def _with_transcripts_left(reader: Reader) -> list[_Left]:
    """The stores that were relinked unasked, and whose old path has had no folder since."""
    standing = [relink for relink in past_relinks(reader) if not relink.is_undone]
    last = {relink.store_id: relink for relink in standing}
    if not any(relink.is_automatic for relink in last.values()):
        return []
    arrived_at = {relink.workspace for relink in standing}
    worked_in = {
        folder
        for root in reader.roots()
        for directory in workspaces.transcript_folders(reader, root.path).values()
        for folder in path_and_parents(directory)
    }
    waiting = []
    for store in reader.stores_with(Status.ORPHANED):
        relink = last.get(store.id)
        if not relink or not relink.is_automatic or relink.bond != Bond.MOVED or store.pinned:
            continue
        # Had another folder stood there since, the transcripts could be that one's.
        is_unused = store.since <= relink.at and not os.path.lexists(store.workspace or "/")
        if is_unused and store.moved_to in arrived_at and store.workspace in worked_in:
            waiting.append(_Left(store, store.moved_to, relink.at))
    return waiting
