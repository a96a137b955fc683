"""Reading the journal, and making from it the plan that undoes or completes an operation."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from .. import locks
from ..claude.files import LARGEST_KEPT
from ..errors import Failure
from ..index.reader import Reader
from ..locations import data_folder, is_within
from ..words import shell_word, short_path
from .plan import Change, Move, Plan, Relink, Step


class Stage(StrEnum):
    APPLYING = "applying"
    DONE = "done"
    UNDOING = "undoing"
    UNDONE = "undone"


class Operation(NamedTuple):
    id: int
    summary: str
    at: float
    stage: Stage
    relinks: list[Relink]

    @property
    def was_interrupted(self) -> bool:
        return self.stage in (Stage.APPLYING, Stage.UNDOING)

    @property
    def settling_command(self) -> str:
        return "ccmemd undo" if self.stage is Stage.UNDOING else "ccmemd undo --complete"

    @property
    def interruption(self) -> str:
        if self.stage is Stage.UNDOING:
            return f"An undo was interrupted ({self.summary}). `ccmemd undo` finishes it."
        return (
            f"The last operation was interrupted ({self.summary}). "
            "`ccmemd undo --complete` finishes it, and `ccmemd undo` reverses it."
        )


class _Side(NamedTuple):
    """A file before or after a step. With a time and no digest, its content was forgotten."""

    digest: str | None
    mtime_ns: int | None

    def holds(self, content: bytes | None) -> bool:
        if content is None:
            return self.mtime_ns is None
        return hashlib.sha256(content).hexdigest() == self.digest


def operations(reader: Reader) -> list[Operation]:
    """Newest first."""
    rows = reader.rows("SELECT id, summary, at, state, relinks FROM operations ORDER BY id DESC")
    return [
        Operation(number, summary, at, Stage(stage), [Relink(*r) for r in json.loads(text or "[]")])
        for number, summary, at, stage, text in rows
    ]


def last_operation(reader: Reader) -> Operation | None:
    return next((one for one in operations(reader) if one.stage is not Stage.UNDONE), None)


@contextlib.contextmanager
def under_way() -> Iterator[None]:
    """Held while a plan is applied, so that a running operation is not taken for a killed one."""
    with open(locks.open_private(_lock_file())) as file:
        locks.lock(file.fileno())
        yield


def interrupted(reader: Reader) -> Operation | None:
    query = "SELECT state FROM operations WHERE state != 'undone' ORDER BY id DESC LIMIT 1"
    if reader.value(query) in (None, Stage.DONE):
        return None
    with open(locks.open_private(_lock_file())) as file:
        return (
            last_operation(reader) if locks.lock(file.fileno(), wait=False, shared=True) else None
        )


def _lock_file() -> str:
    return os.path.join(data_folder(), "operation.lock")


def undoing(reader: Reader, operation: Operation) -> Plan:
    plan = _replay(reader, operation, Plan(f"Undo: {operation.summary}"), backwards=True)
    for store_id, before, after in operation.relinks:
        plan.relinks.append(Relink(store_id, after, before))
        if (store := reader.store(store_id)) and store.status == "REMOVED":
            _refuse_to_remove_what_is_not_kept(plan)
            plan.warn(
                "The old store is gone, so these are the only copies on disk. To bring it back:\n"
                f"ccmemd restore {store.argument}"
            )
    return plan


def completing(reader: Reader, operation: Operation) -> Plan:
    if operation.stage is Stage.UNDOING:
        return undoing(reader, operation)
    plan = _replay(reader, operation, Plan(f"Complete: {operation.summary}"), backwards=False)
    query = "SELECT 1 FROM v_events WHERE store_id = ? AND at > ? AND event != 'deleted'"
    for relink in operation.relinks:
        if reader.value(query, relink.store_id, operation.at):
            plan.warn("The old store has changed since. Run `ccmemd relink` again afterwards.")
        else:
            plan.relinks.append(relink)
    return plan


def resumed(reader: Reader, plan: Plan) -> Plan:
    """A command run again after it was killed completes its operation, so one undo reverses all."""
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
    plan.warn(last.interruption)
    return plan


def written(reader: Reader, stage: Stage) -> dict[tuple[str, str], float]:
    """By path and digest, when each file was last created by an operation at this stage."""
    query = """SELECT path, "after", at FROM steps JOIN operations o ON o.id = operation_id
        WHERE state = ? AND "after" IS NOT NULL AND before_mtime_ns IS NULL ORDER BY o.id"""
    return {(path, digest): at for path, digest, at in reader.rows(query, stage)}


def _refuse_to_revive_a_workspace(reader: Reader, plan: Plan) -> None:
    """An empty folder at its path would make its store look alive."""
    query = """SELECT found_at FROM witnesses WHERE path = ?1
        UNION ALL SELECT moved_to FROM stores WHERE path = ?1"""
    roots = [os.path.realpath(root.path) for root in reader.roots()]
    for folder in sorted(plan.new_folders):
        places = [] if any(is_within(folder, r) for r in roots) else [*reader.rows(query, folder)]
        if places:
            cause = f"that would make the workspace {short_path(folder)} again, which is gone"
            if moved_to := next((place for (place,) in places if place), None):
                remedy = f"It moved to {short_path(moved_to)}. To use the notes there:"
                raise Failure(cause, f"{remedy}\n  ccmemd relink {shell_word(folder)}")
            remedy = "Put it back first, or make an empty one to take the notes:"
            raise Failure(cause, f"{remedy}\n  mkdir -p {shell_word(folder)}")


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
    query = """SELECT path, source, link_to, mode,
        "before", before_mtime_ns, "after", after_mtime_ns FROM steps WHERE operation_id = ? ORDER BY position"""
    rows = list(reader.rows(query, operation.id))
    for path, source, link_to, mode, *sides in reversed(rows) if backwards else rows:
        before, after = _Side(*sides[:2]), _Side(*sides[2:])
        if link_to:
            is_made = os.path.islink(path) and os.readlink(path) == link_to
            if is_made and backwards:
                plan.unlink(path)
            elif not is_made and not backwards:
                plan.link(path, link_to)
        elif source:
            _move(plan, *((path, source) if backwards else (source, path)))
        else:
            _turn(reader, plan, path, mode, *((after, before) if backwards else (before, after)))
    return plan


def _move(plan: Plan, source: str, path: str) -> None:
    # Whatever was appended since goes along, so a resumed session is in nobody's way.
    if os.path.lexists(source) and plan.is_taken(path):
        plan.warn(f"{short_path(source)} stays, since {short_path(path)} exists as well.")
    elif os.path.lexists(source):
        plan.rename(source, path)


def _turn(reader: Reader, plan: Plan, path: str, mode: int, old: _Side, new: _Side) -> None:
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
