"""Interrupted operations: noticing one, completing it, and fitting a new plan to it."""

import contextlib
import os

from ..disk import locks
from ..errors import Failure
from ..index.read import Reader, workspaces
from ..index.read.journal import (
    Operation,
    Stage,
    last_interrupted,
    steps_of,
)
from ..index.read.relinks import Bond
from ..locations import data_folder, is_within
from ..text.display import short_path
from ..text.remedy import Remedy
from . import unkept
from .plan import Change, Move, Plan, Step
from .replay import FileSide, replay


def under_way() -> contextlib.AbstractContextManager[bool]:
    """The lock that is held while a plan is applied, which tells a live run from a killed one."""
    return locks.held(_lock_file())


def _lock_file() -> str:
    return os.path.join(data_folder(), "operation.lock")


def interrupted(reader: Reader) -> Operation | None:
    """The operation, or the undo, that was cut off and has had none after it."""
    operation = last_interrupted(reader)
    if operation is None:
        return None
    with locks.held(_lock_file(), wait=False, shared=True) as is_free:
        return operation if is_free else None


def settling(operation: Operation) -> Remedy:
    """How to end an interrupted operation."""
    if operation.stage is Stage.UNDOING:
        return Remedy(f"An undo was interrupted ({operation.summary}). To finish it", ("undo",))
    what = f"The last operation was interrupted ({operation.summary})."
    choice = f"`ccmemd undo {operation.id}` reverses it. To finish it"
    return Remedy(f"{what} {choice}", ("undo", "--complete"))


def completing(reader: Reader, operation: Operation) -> Plan:
    """The plan for the steps that an interrupted operation did not take."""
    plan = replay(reader, operation, f"Complete: {operation.summary}", backwards=False)
    for relink in operation.relinks:
        is_changed_by_it = relink.bond == Bond.REPLACED
        if not is_changed_by_it and reader.last_written(relink.store_id, since=operation.at):
            plan.warn("The old store has changed since. Run `ccmemd relink` again afterwards.")
        else:
            plan.relinks.append(relink)
    return plan


def vetted(reader: Reader, plan: Plan) -> Plan:
    """The plan to show and apply. If it repeats an interrupted operation, it completes that one."""
    _refuse_to_revive_a_workspace(reader, plan)
    unkept.say_what_it_means(reader, plan)
    unfinished = interrupted(reader) if plan.operation is None else None
    if unfinished is None:
        return plan
    if unfinished.stage is Stage.APPLYING:
        repeated = _as_its_completion(reader, plan, unfinished)
        if repeated is not None:
            return repeated
        if _join(reader, plan, unfinished):
            return plan
    plan.warn(settling(unfinished))
    return plan


def _as_its_completion(reader: Reader, plan: Plan, unfinished: Operation) -> Plan | None:
    """The rest of the interrupted operation, if that does all that the new plan would."""
    if unfinished.summary != plan.summary:
        return None
    try:
        rest = completing(reader, unfinished)
    except Failure:
        return None
    if not _outcomes(plan) <= _outcomes(rest):
        return None
    # The new plan has looked at the old store as it is now.
    rest.warnings = plan.warnings
    rest.listed = plan.listed
    rest.relinks = unfinished.relinks
    return rest


def _outcomes(plan: Plan) -> set[tuple[str, object]]:
    return {(step.path, _outcome(step)) for step in plan.steps}


def _outcome(step: Step) -> object:
    if isinstance(step, Change):
        return None if step.after is None else step.after.content
    return step.source if isinstance(step, Move) else step.target


def _join(reader: Reader, plan: Plan, unfinished: Operation) -> bool:
    """Make the plan's steps part of the interrupted operation, in place of those it did not take.

    It does so only for a second run of the same command that has looked at every folder in
    which the first left something to do.
    """
    if not plan.continues or not unfinished.summary.startswith(plan.continues):
        return False
    rows = steps_of(reader, unfinished.id)
    if plan.relinks or unfinished.relinks or any(row.source or row.link_to for row in rows):
        return False
    looked_at = {os.path.dirname(os.path.realpath(path)) for path in plan.seen}
    disk = Plan("")
    taken: set[str] = set()
    untaken = []
    for row in reversed(rows):
        if row.path in taken or FileSide.after(row).holds(disk.read(row.path)):
            taken.add(row.path)
        else:
            untaken.append(row)
    if not all(os.path.dirname(row.path) in looked_at for row in untaken):
        return False
    plan.operation = unfinished.id
    plan.replaces_steps = untaken
    plan.remarks.append(f"This completes the interrupted operation ({unfinished.summary}).")
    return True


def _refuse_to_revive_a_workspace(reader: Reader, plan: Plan) -> None:
    """Refuse to make a folder at a missing workspace's path: its store would look alive."""
    if not plan.new_folders:
        return
    roots = [os.path.realpath(root.path) for root in reader.roots()]
    for folder in sorted(plan.new_folders):
        if any(is_within(folder, root) for root in roots) or not workspaces.was_one(reader, folder):
            continue
        cause = f"that would make the workspace {short_path(folder)} again, which is gone"
        for store in reader.stores():
            if store.path == folder and store.moved_to:
                moved = f"It moved to {short_path(store.moved_to)}. To use the notes there"
                raise Failure(cause, Remedy(moved, ("relink", folder)))
        advice = "Put it back first, or make an empty one to take the notes"
        raise Failure(cause, Remedy(advice, ("-p", folder), program="mkdir"))
