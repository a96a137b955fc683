"""Copying a store's notes to the store that Claude Code uses for a workspace now."""

import os

from ..classify.verdict import Reason
from ..claude import settings
from ..errors import Failure
from ..index.read import Reader, Store
from ..index.read.journal import Bond, Relink
from ..locations import absolute, is_within
from ..notes import copies
from ..notes.merge import store_for
from ..plans.plan import MOST_IN_FULL, Plan
from ..projects.lineage import Lineage
from ..projects.loaded import current_root
from ..projects.naming import find_store, left_behind, require_on_disk
from ..text.display import named, short_path
from ..text.remedy import Advice, Remedy
from .copying import bring_notes
from .folder_moves import below, moves_in_words
from .transcripts import move_transcripts

Pair = tuple[Store, str]  # a store, and the workspace that it goes to


def plan_relink(
    reader: Reader, wanted: str | None, to: str | None, here: str, *, with_sessions: bool
) -> Plan | None:
    """For a store, or for a folder above several. None if nothing is named or left behind here."""
    stores, path = reader.stores(), os.path.realpath(absolute(wanted or ".", here))
    to = to and absolute(to, here)
    has_left = wanted and any(s.moved_to and s.workspace == path for s in stores)
    if to is None and not has_left and (waiting := left_behind(stores, path)):
        return relink_one(reader, waiting, None, with_sessions=with_sessions)
    if wanted is None:
        return None
    own = [store for store in stores if store.workspace == path]
    is_a_name = any(store.name == wanted for store in stores)
    if not is_a_name and not any(store.reason == Reason.PRESENT for store in own):
        pairs, lacking = below(reader, path, to and _workspace(to, current_root(reader)))
        if any(store.workspace != path for store, _ in pairs):
            summary = f"Relink {short_path(path)}" + (f" to {short_path(to)}" if to else "")
            plan = relink_many(reader, summary, pairs, with_sessions=with_sessions)
            if lacking:
                plan.warn(f"Left alone, as there is no such folder there: {named(lacking)}")
            return plan
    store = find_store(reader, wanted, here, literal=True)
    return relink_one(reader, store, to, with_sessions=with_sessions)


def relink_one(reader: Reader, store: Store, to: str | None, *, with_sessions: bool) -> Plan:
    destination = _destination(store, to)
    plan = Plan(f"Relink {store.label} to {short_path(destination)}")
    add_relink(plan, reader, Lineage(reader), store, destination, with_sessions)
    return plan


def relink_all(reader: Reader, *, with_sessions: bool) -> Plan:
    moved = (s for s in reader.stores() if s.kind.traits.is_left_by_a_move and s.moved_to)
    moved = (s for s in moved if not s.pinned)
    pairs = [(s, s.moved_to or "") for s in moved if s.needs_relink or with_sessions]
    plan = relink_many(reader, "Relink every moved store", pairs, with_sessions=with_sessions)
    plan.remarks += ["No store is waiting for a relink."] * (not pairs)
    return plan


def relink_many(
    reader: Reader,
    summary: str,
    pairs: list[Pair],
    *,
    with_sessions: bool,
    lineage: Lineage | None = None,
) -> Plan:
    plan, lineage = Plan(summary), lineage or Lineage(reader)
    # After two moves both stores lead to one place, and the newer notes should keep their names.
    pairs = sorted(pairs, key=lambda p: (lineage.is_superseded(p[0]), -(p[0].modified_at or 0)))
    for store, destination in pairs:
        plan.remarks.append(f"{store.label} moved to {short_path(destination)}.")
        if store.reason == Reason.REPLACED and not store.needs_relink:
            if with_sessions:  # its notes are the newcomer's now
                move_transcripts(plan, reader, store, destination)
        else:
            add_relink(plan, reader, lineage, store, destination, with_sessions)
    if len(pairs) > MOST_IN_FULL:
        plan.digest += moves_in_words(pairs)
        if twins := named([short_path(path) for path in plan.conflicts], MOST_IN_FULL):
            plan.digest.append(f"Kept beside a different note of the same name: {twins}")
    return plan


def _destination(store: Store, to: str | None) -> str:
    require_on_disk(store)
    if to is None and not (to := store.moved_to or store.relinked_to):
        raise Failure(f"{store.label} is not known to have moved", *_advice(store))
    return _workspace(to, store.root)


def _workspace(to: str, root: str) -> str:
    path = os.path.realpath(to) if to else ""
    if not os.path.isdir(path):
        raise Failure(f"{short_path(to)!r} is not a folder", "Give --to the workspace's new path.")
    if is_within(path, os.path.realpath(f"{root}/projects")):
        raise Failure("--to takes a workspace, not a store", "Name the folder that you work in.")
    return path


def _advice(store: Store) -> list[Advice]:
    places = [path for path in [store.path, *store.candidates] if path and os.path.isdir(path)]
    places = [p for p in places if settings.memory_folder(store.root, p) != store.folder]
    commands = (Remedy.run("relink", store.selector, "--to", path) for path in places or ["PATH"])
    return ["Say where its workspace is now:", *commands]


def add_relink(
    plan: Plan,
    reader: Reader,
    lineage: Lineage,
    store: Store,
    destination: str,
    with_sessions: bool,
) -> None:
    folder = store.kind.traits.folder_in(store_for(plan, store.root, destination))
    is_same = os.path.realpath(folder) == store.real_folder
    heir = None if is_same else _heir(reader, store, destination)
    if is_same:
        plan.remarks.append(f"{short_path(destination)} already uses this store.")
    elif heir is None:
        bring_notes(plan, reader, lineage, store, destination, folder)
    elif heir.needs_relink and store.relinked_to != destination:
        went = f"Its notes went to {heir.label}, which has the newer ones"
        plan.remarks.append(Remedy(went, ("relink", heir.selector)))
    else:
        plan.remarks.append("It is already relinked, and has not changed since.")
    inner = reader.team_of(store)
    for one in [store, *inner] if heir is None and (store.moved_to or not is_same) else ():
        if one.relinked_to != destination or reader.has_changed_since_relink(one.id):
            heirs = folder if one is store else one.kind.traits.folder_in(folder)
            bond = _bond(store, destination)
            plan.relinks.append(Relink(one.id, one.relinked_to, destination, heirs, bond))
    if with_sessions:
        move_transcripts(plan, reader, store, destination)


def _bond(store: Store, destination: str) -> Bond:
    if store.reason == Reason.REPLACED and destination == store.moved_to:
        return Bond.REPLACED
    alive = store.path if store.exists else None
    is_loaded = (
        alive and os.path.realpath(settings.memory_folder(store.root, alive)) == store.real_folder
    )
    return Bond.COPIED if is_loaded or store.exists and not alive else Bond.MOVED


def _heir(reader: Reader, store: Store, destination: str) -> Store | None:
    """The store that took its notes, and is at the destination or has followed it there.

    Copying again would bring back whatever has been edited or removed in that one since.
    """
    heir = copies.store_used_in(reader, store, store.relinked_to)
    if heir is None or destination not in (store.relinked_to, heir.moved_to, heir.relinked_to):
        return None
    family = [store, *reader.team_of(store)]
    if any(reader.has_changed_since_relink(one.id) for one in family):
        return None
    return heir if copies.anything_survives(reader, store, [heir]) else None
