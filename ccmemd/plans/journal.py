"""Reading the journal, and making from it the plan that undoes or completes an operation."""

import contextlib
import os
from typing import NamedTuple

from ..claude.files import LARGEST_KEPT
from ..disk import locks
from ..disk.digests import digest_of
from ..errors import Failure
from ..index.read import Reader, workspaces
from ..index.read.journal import Operation, Relink, Stage, last_operation, steps_of
from ..locations import data_folder, is_within
from ..text.display import short_path
from ..text.remedy import Remedy
from ..text.times import ago
from .plan import MOST_IN_FULL, Change, Move, Plan, Step


class _Side(NamedTuple):
    """A file before or after a step. With a time and no digest, its content was forgotten."""

    digest: str | None
    mtime_ns: int | None

    def holds(self, content: bytes | None) -> bool:
        if content is None:
            return self.mtime_ns is None
        return digest_of(content) == self.digest


def under_way() -> contextlib.AbstractContextManager[bool]:
    """Held while a plan is applied, so that a running operation is not taken for a killed one."""
    return locks.held(_lock_file())


def interrupted(reader: Reader) -> Operation | None:
    if (last := last_operation(reader)) and last.was_interrupted:
        with locks.held(_lock_file(), wait=False, shared=True) as is_free:
            return last if is_free else None
    return None


def settling(operation: Operation) -> Remedy:
    """How to end an interrupted operation."""
    if operation.stage is Stage.UNDOING:
        return Remedy(f"An undo was interrupted ({operation.summary}). To finish it", ("undo",))
    what = f"The last operation was interrupted ({operation.summary})."
    return Remedy(f"{what} `ccmemd undo` reverses it. To finish it", ("undo", "--complete"))


def plan_undo(reader: Reader, *, complete: bool) -> Plan:
    last = last_operation(reader)
    if complete and not (last and last.was_interrupted):
        raise Failure("the last operation was not interrupted, so there is nothing to complete")
    if last is None:
        raise Failure("there is nothing to undo")
    plan = (completing if complete else undoing)(reader, last)
    if len(last.relinks) > MOST_IN_FULL:
        plan.digest = [f"It concerns {len(last.relinks):,} stores."]
    how = "was interrupted" if last.stage is Stage.APPLYING else "ran"
    plan.remarks.append(f"That operation {how} {ago(last.at)}.")
    return plan


def _lock_file() -> str:
    return os.path.join(data_folder(), "operation.lock")


def undoing(reader: Reader, operation: Operation) -> Plan:
    plan = _replay(reader, operation, Plan(f"Undo: {operation.summary}"), backwards=True)
    for store_id, before, after, *_ in operation.relinks:
        plan.relinks.append(Relink(store_id, after, before))
        if (store := reader.store(store_id)) and store.is_removed:
            _refuse_to_remove_what_is_not_kept(plan)
            gone = "The old store is gone, so these are the only copies on disk. To bring it back"
            plan.warn(Remedy(gone, ("restore", store.selector)))
    return plan


def completing(reader: Reader, operation: Operation) -> Plan:
    if operation.stage is Stage.UNDOING:
        return undoing(reader, operation)
    plan = _replay(reader, operation, Plan(f"Complete: {operation.summary}"), backwards=False)
    for relink in operation.relinks:
        if reader.last_written(relink.store_id, since=operation.at):
            plan.warn("The old store has changed since. Run `ccmemd relink` again afterwards.")
        else:
            plan.relinks.append(relink)
    return plan


def vetted(reader: Reader, plan: Plan) -> Plan:
    """The plan to show and apply. If it repeats an interrupted operation, it completes that one."""
    _refuse_to_revive_a_workspace(reader, plan)
    last = last_operation(reader)
    if plan.operation is not None or last is None or not last.was_interrupted:
        return plan
    if last.stage is Stage.APPLYING and last.summary == plan.summary:
        try:
            rest = completing(reader, last)
        except Failure:
            return plan
        if _outcomes(plan) <= _outcomes(rest):
            # The new plan has looked at the old store as it is now.
            rest.warnings, rest.listed, rest.relinks = plan.warnings, plan.listed, last.relinks
            return rest
    plan.warn(settling(last))
    return plan


def _refuse_to_revive_a_workspace(reader: Reader, plan: Plan) -> None:
    """An empty folder at its path would make its store look alive."""
    roots = [os.path.realpath(root.path) for root in reader.roots()] if plan.new_folders else []
    for folder in sorted(plan.new_folders):
        if not any(is_within(folder, r) for r in roots) and workspaces.was_one(reader, folder):
            cause = f"that would make the workspace {short_path(folder)} again, which is gone"
            for store in reader.stores():
                if store.path == folder and store.moved_to:
                    moved = f"It moved to {short_path(store.moved_to)}. To use the notes there"
                    raise Failure(cause, Remedy(moved, ("relink", folder)))
            advice = "Put it back first, or make an empty one to take the notes"
            raise Failure(cause, Remedy(advice, ("-p", folder), program="mkdir"))


def _refuse_to_remove_what_is_not_kept(plan: Plan) -> None:
    for step in plan.steps:
        if isinstance(step, Change) and step.before and len(step.before.content) > LARGEST_KEPT:
            raise Failure(
                f"{short_path(step.path)} is the only copy left, and is too large to keep",
                "Nothing was done. Move it elsewhere first.",
            )


def _outcomes(plan: Plan) -> set[tuple[str, object]]:
    return {(step.path, _outcome(step)) for step in plan.steps}


def _outcome(step: Step) -> object:
    if isinstance(step, Change):
        return None if step.after is None else step.after.content
    return step.source if isinstance(step, Move) else step.target


def _replay(reader: Reader, operation: Operation, plan: Plan, *, backwards: bool) -> Plan:
    """Steps that the disk already agrees with are passed over, so this can be run at any point."""
    plan.operation, plan.undoes = operation.id, backwards
    rows = steps_of(reader, operation.id)
    for row in reversed(rows) if backwards else rows:
        path, source, link_to, mode = row[:4]
        before, after = _Side(*row[4:6]), _Side(*row[6:8])
        if link_to:
            is_made = os.path.islink(path) and os.readlink(path) == link_to
            if is_made and backwards:
                plan.unlink(path)
            elif not is_made and not backwards:
                plan.link(path, link_to)
        elif source:
            _replay_move(plan, *((path, source) if backwards else (source, path)))
        else:
            _replay_change(
                reader, plan, path, mode, *((after, before) if backwards else (before, after))
            )
    return plan


def _replay_move(plan: Plan, source: str, path: str) -> None:
    # Contents are not compared: lines that a resumed session appended simply move along.
    if os.path.lexists(source) and plan.is_taken(path):
        plan.warn(f"{short_path(source)} stays, since {short_path(path)} exists as well.")
    elif os.path.lexists(source):
        plan.rename(source, path)


def _replay_change(
    reader: Reader, plan: Plan, path: str, mode: int, old: _Side, new: _Side
) -> None:
    current, name = plan.read(path), short_path(path)
    if new.holds(current):
        return
    if any(side.digest is None and side.mtime_ns is not None for side in (old, new)):
        raise Failure(
            f"what was kept of {name} has been forgotten, so nothing was done",
            "`undo` cannot go past this. `ccmemd restore` still brings back other notes.",
        )
    if not old.holds(current):
        raise Failure(
            f"{name} has changed since, and that would be lost, so nothing was done",
            "`ccmemd diff` shows the change, and `ccmemd restore` brings back one note.",
        )
    if new.digest is None:
        plan.remove(path)
    elif (content := reader.content(new.digest)) is None:
        raise Failure(f"{name} was too large to keep", "Run the first command again instead.")
    else:
        plan.write(path, content, new.mtime_ns, mode=mode)
