"""Relinking unasked, under `relink.auto`: only a move that the folder's identity proves."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ..classify.verdict import Reason, Status
from ..claude.names import encode
from ..claude.places import project_place
from ..config import Config
from ..errors import Failure, explain
from ..index.database import Index
from ..index.read import Reader, Store
from ..index.read.journal import LATE_TRANSCRIPTS, Stage
from ..index.read.relinks import Bond, undone_relinks
from ..index.scan.scanner import Dirty, Scanner
from ..plans import journal
from ..plans.apply import apply
from ..plans.plan import Plan
from ..projects.lineage import Lineage
from ..projects.occupancy import occupancy_of
from ..text.display import named, short_path
from .folder_moves import group_moves
from .handing_over import store_to_clear
from .planning import relink_many
from .steps import Pair

# A folder is often renamed only for a copy or a clone to take its place.
SETTLE_SECONDS = 1.0

log = logging.getLogger(__name__)


def relink_proven(
    index: Index, scanner: Scanner, only: Collection[int] | None = None
) -> tuple[list[Pair], float]:
    """Relink the proven moves. Returns them, and the seconds until a newer one has settled.

    The writers' lock is held from the look to the last step, so the daemon and hooks may race.
    """
    with index.locked():
        with Reader() as reader:
            proven = _proven(reader)
        stale = set(only or (store.id for store, _ in proven))
        if not stale:
            return [], math.inf
        # The store at a new place may be another project's, which only a look at it tells.
        _look(scanner, stale, {(store.root, place) for store, place in proven})
        try:
            plan, pairs, wait = _apply_next_round(index, only, with_sessions=True)
        except (Failure, OSError) as error:
            # A transcript may change or go at any moment, and the notes must not wait for that.
            log.debug("trying again without the transcripts: %s", explain(error))
            plan, pairs, wait = _apply_next_round(index, only, with_sessions=False)
        if not plan:
            return [], wait
        _look(scanner, stale, plan.workspaces)
    return pairs, wait


def relink_for_session(config: Config, found: list[Pair]) -> list[Pair]:
    """Relink for the hook, which has recognised a folder that no scan may have seen there."""
    with Index() as index, index.locked():
        scanner = Scanner(index, config)
        ids = {store.id for store, _ in found}
        # It may have moved back to where it had a store before.
        projects = {(store.root, encode(place)) for store, place in found}
        for _ in scanner.some(Dirty(projects, store_ids=ids, hints=[p for _, p in found]), "scan"):
            pass
        with Reader() as reader:
            is_unsettled = journal.interrupted(reader)
        if is_unsettled:
            relink_proven(index, scanner, ids)
        relinked, _ = relink_proven(index, scanner, ids)
        return relinked


def hand_over_for_session(config: Config, store: Store) -> bool:
    """Take a moved project's notes out of the store of a folder that has taken its path.

    Until a session starts there, the folder may still become a copy or a clone of that project.
    Returns whether it was done.
    """
    with Index() as index, index.locked():
        scanner = Scanner(index, config)
        _look(scanner, {store.id}, {(store.root, store.moved_to or "")})
        with Reader() as reader:
            plan = _handover(reader, store.id)
        if plan is None:
            return False
        apply(plan, index)
        _look(scanner, {store.id}, plan.workspaces)
    return True


def _handover(reader: Reader, store_id: int) -> Plan | None:
    """The plan for a replaced store, if one project has left it and no third is concerned."""
    store = reader.store(store_id)
    if not store or store.reason is not Reason.REPLACED or not store.moved_to or store.pinned:
        return None
    if journal.interrupted(reader) or (store.id, store.moved_to) in undone_relinks(reader):
        return None
    lineage = Lineage(reader)
    occupancy = occupancy_of(reader, lineage, store)
    if occupancy.places != [store.moved_to] or occupancy.has_deleted_project:
        return None
    if _has_anothers_notes(reader, lineage, store.root, store.moved_to):
        return None
    moved_to = short_path(store.moved_to)
    summary = f"Relink by relink.auto: {store.label} moved to {moved_to}, and another has its path"
    plan = relink_many(reader, summary, [(store, store.moved_to)], with_sessions=True)
    plan.relinks = [relink._replace(is_automatic=True) for relink in plan.relinks]
    return None if plan.conflicts or not plan.relinks else journal.vetted(reader, plan)


def _proven(reader: Reader) -> list[Pair]:
    """The moves that leave no doubt, and whose relink nobody has undone."""
    undone = undone_relinks(reader)
    return [
        (store, store.moved_to)
        for store in reader.stores_with(Status.ORPHANED)
        if store.moved_to and store.needs_relink and store.kind.traits.is_left_by_a_move
        if not store.pinned and not store.candidates and (store.id, store.moved_to) not in undone
    ]


class _Round(NamedTuple):
    plan: Plan | None
    pairs: list[Pair]
    wait: float  # seconds until it is worth looking again


def _apply_next_round(index: Index, only: Collection[int] | None, *, with_sessions: bool) -> _Round:
    with Reader() as reader:
        next_round = _next_round(reader, only, with_sessions)
    if next_round.plan:
        apply(next_round.plan, index)
    return next_round


def _next_round(reader: Reader, only: Collection[int] | None, with_sessions: bool) -> _Round:
    """The next plan to apply unasked: one that was interrupted, or else that of new moves."""
    unfinished = journal.interrupted(reader)
    if unfinished:
        is_ours = any(relink.is_automatic for relink in unfinished.relinks)
        is_ours = is_ours or unfinished.summary.startswith(LATE_TRANSCRIPTS)
        if is_ours and unfinished.stage is Stage.APPLYING:
            return _Round(journal.completing(reader, unfinished), [], 0)
        return _Round(None, [], math.inf)
    wait = math.inf
    by_destination: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for store, place in _proven(reader):
        if only is None and 0 <= time.time() - store.since < SETTLE_SECONDS:
            wait = SETTLE_SECONDS
        elif only is None or store.id in only:
            by_destination[store.root, place].append((store, place))
    # Stores that go to one place can clash with each other, which must not hold up the rest.
    lineage = Lineage(reader)
    pairs = []
    for some in by_destination.values():
        if _merges_cleanly(reader, lineage, some):
            pairs += some
    moves = named([move.in_words() for move in group_moves(pairs)], 3)
    summary = f"Relink by relink.auto: {moves}"
    plan = relink_many(reader, summary, pairs, with_sessions=with_sessions)
    plan.relinks = [relink._replace(is_automatic=True) for relink in plan.relinks]
    return _Round(None if plan.conflicts else journal.vetted(reader, plan), pairs, wait)


def _merges_cleanly(reader: Reader, lineage: Lineage, pairs: list[Pair]) -> bool:
    """Whether a relink would keep no note twice, and take none out of a store."""
    try:
        plan = relink_many(reader, "", pairs, with_sessions=False, lineage=lineage)
    except (Failure, OSError) as error:
        store, _ = pairs[0]
        log.debug("%s waits for a person: %s", store.label, explain(error))
        return False
    if any(_has_anothers_notes(reader, lineage, store.root, place) for store, place in pairs):
        return False
    return not plan.conflicts and all(relink.bond != Bond.REPLACED for relink in plan.relinks)


def _has_anothers_notes(reader: Reader, lineage: Lineage, root: str, place: str) -> bool:
    return store_to_clear(reader, lineage, project_place(root, encode(place)).folder) is not None


def _look(scanner: Scanner, store_ids: set[int], workspaces: set[tuple[str, str]]) -> None:
    """Scan these stores, and those of these workspaces, each given as its root and path."""
    projects = {(root, encode(path)) for root, path in workspaces}
    for _ in scanner.some(Dirty(projects, store_ids=store_ids), "scan"):
        pass
