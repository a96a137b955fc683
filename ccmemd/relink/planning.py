"""The plans of `relink`: which stores its arguments mean, and where each one goes."""

import os

from ..classify.verdict import Reason
from ..claude import settings
from ..errors import Failure
from ..index.read import Reader, Store
from ..index.read.relinks import Bond
from ..locations import absolute, is_within
from ..notes.left_overs import left_over_files
from ..plans.plan import MOST_IN_FULL, Plan
from ..projects.lineage import Lineage
from ..projects.loaded import current_root
from ..projects.naming import find_store, left_behind, require_on_disk
from ..projects.occupancy import former_occupancy
from ..projects.project import Projects
from ..text.display import named, short_path
from ..text.remedy import Advice, Remedy
from .folder_moves import moves_in_words, stores_below
from .handing_over import Handover
from .steps import Pair, RelinkSteps
from .transcripts import move_transcripts


def plan_relink(
    reader: Reader, wanted: str | None, to: str | None, here: str, *, with_sessions: bool
) -> Plan | None:
    """The plan for a store, or for a folder above several.

    With nothing named, it is for the store that `here` left behind. None if there is none.
    """
    stores = reader.stores()
    path = os.path.realpath(absolute(wanted or ".", here))
    to = to and absolute(to, here)
    own = [store for store in stores if store.workspace == path]
    has_left = wanted and any(store.moved_to for store in own)
    waiting = left_behind(stores, path) if to is None and not has_left else None
    if waiting:
        return relink_one(reader, waiting, None, with_sessions=with_sessions)
    if wanted is None:
        return None
    is_a_name = any(store.name == wanted for store in stores)
    if not is_a_name and not any(store.reason == Reason.PRESENT for store in own):
        plan = _relink_folder(reader, path, to, with_sessions)
        if plan is not None:
            return plan
    store = find_store(reader, wanted, here, literal=True)
    return relink_one(reader, store, to, with_sessions=with_sessions)


def relink_one(reader: Reader, store: Store, to: str | None, *, with_sessions: bool) -> Plan:
    """The plan for one store. Without `to`, it goes where it is known to have moved."""
    lineage = Lineage(reader)
    if to is None and not store.moved_to and left_over_files(reader, lineage, store):
        plan = Plan(f"Take a deleted project's notes out of {store.label}")
        Handover(plan, reader, lineage, store).take_out()
        return plan
    if to is None and not store.moved_to and former_occupancy(reader, lineage, store).places:
        plan = Plan(f"Relink {store.label}")
        plan.remarks.append("The notes of the project that had this path have followed it.")
        if with_sessions:
            _move_former_transcripts(plan, reader, lineage, store)
        return plan
    destination = _destination(store, to)
    plan = Plan(f"Relink {store.label} to {short_path(destination)}")
    RelinkSteps(plan, reader, lineage, with_sessions).add([(store, destination)])
    return _with_closing_remark(plan)


def relink_all(reader: Reader, *, with_sessions: bool) -> Plan:
    """The plan for every store that waits for a relink and is not pinned."""
    projects = Projects(reader)
    stores = projects.to_relink
    movable = [store for store in projects.stores if store.kind.traits.is_left_by_a_move]
    if with_sessions:  # the transcripts may follow in a later run than the notes
        stores += [store for store in movable if not store.pinned and not store.needs_relink]
    pairs = [(store, store.moved_to) for store in stores if store.moved_to]
    plan = relink_many(reader, "Relink every moved store", pairs, with_sessions=with_sessions)
    for store in stores:
        if not store.moved_to:
            _move_former_transcripts(plan, reader, projects.lineage, store)
    if not pairs:
        plan.remarks.append("No store is waiting for a relink.")
    _remark_on_pinned(plan, [store for store in movable if store.pinned and store.needs_relink])
    return _with_closing_remark(plan)


def relink_many(
    reader: Reader,
    summary: str,
    pairs: list[Pair],
    *,
    with_sessions: bool,
    lineage: Lineage | None = None,
) -> Plan:
    """The plan that takes each of these stores to its workspace."""
    plan = Plan(summary)
    lineage = lineage or Lineage(reader)

    def precedence(pair: Pair) -> tuple[bool, float]:
        """A sort key by which, of two stores for one place, the newer notes keep their names."""
        store, _ = pair
        return lineage.is_superseded(store), -(store.modified_at or 0)

    pairs = sorted(pairs, key=precedence)
    plan.remarks += [f"{store.label} moved to {short_path(place)}." for store, place in pairs]
    RelinkSteps(plan, reader, lineage, with_sessions).add(pairs)
    if len(pairs) > MOST_IN_FULL:
        plan.digest += moves_in_words(pairs)
        if plan.conflicts:
            twins = named([short_path(path) for path in plan.conflicts], MOST_IN_FULL)
            plan.digest.append(f"Kept beside a different note of the same name: {twins}")
    return plan


def _relink_folder(reader: Reader, path: str, to: str | None, with_sessions: bool) -> Plan | None:
    """The plan for a folder that took workspaces along. None if none lay below it."""
    pairs, lacking = stores_below(reader, path, to and _workspace(to, current_root(reader)))
    if all(store.workspace == path for store, _ in pairs):
        return None
    summary = f"Relink {short_path(path)}"
    if to:
        summary += f" to {short_path(to)}"
    unpinned = [(store, place) for store, place in pairs if not store.pinned]
    plan = relink_many(reader, summary, unpinned, with_sessions=with_sessions)
    if lacking:
        plan.warn(f"Left alone, as there is no such folder there: {named(lacking)}")
    _remark_on_pinned(plan, [store for store, _ in pairs if store.pinned])
    return _with_closing_remark(plan)


def _move_former_transcripts(plan: Plan, reader: Reader, lineage: Lineage, store: Store) -> None:
    """Move the transcripts of the folders whose notes an earlier relink took out of a store."""
    occupancy = former_occupancy(reader, lineage, store)
    for place in occupancy.places:
        move_transcripts(plan, reader, store, place, occupancy)


def _remark_on_pinned(plan: Plan, pinned: list[Store]) -> None:
    relinked = {relink.store_id for relink in plan.relinks}
    left = [store.label for store in pinned if store.id not in relinked]
    if left:
        remark = f"Pinned, and so relinked only by name: {named(left)}"
        plan.remarks.append(remark)
        if plan.digest:
            plan.digest.append(remark)


def _with_closing_remark(plan: Plan) -> Plan:
    if any(relink.bond == Bond.MOVED for relink in plan.relinks):
        plan.remarks.append("The old store stays where it is, as part of the same project.")
    return plan


def _destination(store: Store, to: str | None) -> str:
    require_on_disk(store)
    if to is None:
        to = store.moved_to or store.relinked_to
    if to is None:
        raise Failure(f"{store.label} is not known to have moved", *_advice(store))
    return _workspace(to, store.root)


def _workspace(to: str, root: str) -> str:
    """The real path of a destination. Raises for one that cannot be a workspace."""
    path = os.path.realpath(to) if to else ""
    if not os.path.isdir(path):
        raise Failure(f"{short_path(to)!r} is not a folder", "Give --to the workspace's new path.")
    if is_within(path, os.path.realpath(f"{root}/projects")):
        raise Failure("--to takes a workspace, not a store", "Name the folder that you work in.")
    return path


def _advice(store: Store) -> list[Advice]:
    places = [path for path in [store.path, *store.candidates] if path and os.path.isdir(path)]
    places = [path for path in places if settings.memory_folder(store.root, path) != store.folder]
    commands = (Remedy.run("relink", store.selector, "--to", path) for path in places or ["PATH"])
    return ["Say where its workspace is now:", *commands]
