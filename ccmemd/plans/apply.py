"""Carrying a plan out: journal first, then one atomic step at a time."""

import contextlib
import hashlib
import os
import time

from sqlalchemy import Connection, func, insert, select, update

from ..claude.files import LARGEST_KEPT
from ..claude.names import encode
from ..errors import Failure, explain
from ..index import contents, database
from ..index.database import Index
from ..index.schema import file_events, files, operations, recorded, roots, steps, stores
from ..locations import lineage
from ..words import short_path
from .journal import Stage, under_way
from .plan import Change, Link, Move, Plan, State, Step, list_notes, look_at, missing_folders

_HALFWAY = "`ccmemd undo` reverses what was done, and `ccmemd undo --complete` does the rest."


def apply(plan: Plan, index: Index) -> None:
    """The writers' lock is held throughout, so that a daemon never records half a plan."""
    with index.locked(), under_way():
        _check(plan)
        now = time.time_ns()
        with index.write() as connection:
            operation = _begin(connection, plan, now)
            _expect_removals(connection, plan)
            query = select(steps.c.path, steps.c.new_folders)
            journalled = connection.execute(query.where(steps.c.operation_id == operation)).all()
        try:
            for row in journalled:  # a killed run may have left one
                _discard(_temporary(row.path))
            for step in plan.steps:
                _take(step, now)
        except (OSError, Failure) as error:
            remedy = "Run `ccmemd undo` again once that is mended." if plan.undoes else _HALFWAY
            raise Failure(f"stopped partway: {explain(error)}", remedy) from None
        if plan.undoes:
            made = {folder for row in journalled for folder in row.new_folders or ()}
            for folder in sorted(made, reverse=True):
                with contextlib.suppress(OSError):  # something else lives there now
                    os.rmdir(folder)
        with index.write() as connection:
            _end(connection, plan, operation)


def _check(plan: Plan) -> None:
    changed = [path for path, state in plan.seen.items() if look_at(path) != state]
    changed += [folder for folder, notes in plan.listed.items() if list_notes(folder)[0] != notes]
    unlinked = {step.path for step in plan.steps if isinstance(step, Link) and step.is_removed}
    for step in plan.steps:
        if isinstance(step, Move):
            is_free = step.path in unlinked or not os.path.lexists(step.path)
            is_there = is_free and os.path.lexists(step.source)
            if not is_there or os.lstat(step.source).st_mtime_ns != step.mtime_ns:
                changed.append(step.source)
        elif isinstance(step, Change) and os.path.realpath(step.named) != step.path:
            changed.append(step.named)
    if changed:
        raise Failure(
            f"{short_path(changed[0])} changed after the plan was made, so nothing was done",
            "Run the command again for a new plan.",
        )


def _begin(connection: Connection, plan: Plan, now: int) -> int:
    if plan.operation is not None:
        _set_stage(connection, plan.operation, Stage.UNDOING if plan.undoes else Stage.APPLYING)
        if plan.undoes:  # from its first step on, the copies can no longer be relied on
            _record_relinks(connection, plan)
        return plan.operation
    values = {"summary": plan.summary, "at": database.now(connection), "relinks": plan.relinks}
    operation = connection.execute(insert(operations), values | {"state": Stage.APPLYING}).lastrowid
    # A new store has no transcript beside it yet, and its name alone may not tell its workspace.
    for root, path in plan.workspaces:
        root_id = connection.scalar(select(roots.c.id).where(roots.c.path == root))
        claim = {"root_id": root_id, "name": encode(path), "path": path}
        if root_id is not None:
            connection.execute(insert(recorded).prefix_with("OR IGNORE"), claim)
    for position, step in enumerate(plan.steps):
        row: dict[str, object] = {"operation_id": operation, "position": position, "mode": 0}
        row |= {"path": step.path, "new_folders": missing_folders(step.path)}
        if isinstance(step, Move):
            row["source"] = step.source
        elif isinstance(step, Link):
            row["link_to"] = step.target
        else:
            for side, state in (("after", step.after), ("before", step.before)):
                if state:
                    row |= {side: _keep(connection, state.content), "mode": state.mode}
                    row[f"{side}_mtime_ns"] = now if state.mtime_ns is None else state.mtime_ns
        connection.execute(insert(steps), row)
    return operation


def _keep(connection: Connection, content: bytes) -> str:
    # Only a new file can be this large, and its digest is all that undo needs.
    if len(content) > LARGEST_KEPT:
        return contents.digest_of(content)
    return contents.keep(connection, content)


def _end(connection: Connection, plan: Plan, operation: int) -> None:
    _set_stage(connection, operation, Stage.UNDONE if plan.undoes else Stage.DONE)
    _record_relinks(connection, plan)
    journalled = select(steps.c.path).where(steps.c.operation_id == operation)
    for path in connection.scalars(journalled).all() if plan.operation else ():
        if os.path.lexists(path):  # an interrupted run may have meant to remove it
            _set_retired(connection, path, False)


def _record_relinks(connection: Connection, plan: Plan) -> None:
    through = None if plan.undoes else connection.scalar(select(func.max(file_events.c.id)))
    for store_id, _, to in plan.relinks:
        this = update(stores).where(stores.c.id == store_id)
        connection.execute(this.values(relinked_to=to, relinked_through=through))


def _expect_removals(connection: Connection, plan: Plan) -> None:
    """Tell the next scan that these deletions are no loss, even if the plan is interrupted."""
    for step in plan.steps:
        if isinstance(step, Change) and step.after is None:
            _set_retired(connection, step.path, True)
        elif isinstance(step, Link) and step.is_removed:
            behind = select(stores.c.id).where(stores.c.folder == step.path)
            which = update(files).where(files.c.store_id.in_(behind))
            connection.execute(which.values(retired=True))


def _set_retired(connection: Connection, path: str, retired: bool) -> None:
    holds_it = stores.c.real_folder.in_(list(lineage(path)))
    for row in connection.execute(select(stores.c.id, stores.c.real_folder).where(holds_it)).all():
        inside = os.path.relpath(path, row.real_folder)
        which = (files.c.store_id == row.id) & (files.c.path == inside)
        connection.execute(update(files).where(which).values(retired=retired))


def _set_stage(connection: Connection, operation: int, stage: Stage) -> None:
    connection.execute(update(operations).where(operations.c.id == operation).values(state=stage))


def _take(step: Step, now: int) -> None:
    for folder in reversed(missing_folders(step.path)):
        os.mkdir(folder, 0o700)
        _sync(os.path.dirname(folder))
    if isinstance(step, Move):
        _expect(step.path, None)
        os.rename(step.source, step.path)
    elif isinstance(step, Link) and step.is_removed:
        os.unlink(step.path)
    elif isinstance(step, Link):
        with contextlib.suppress(FileNotFoundError):
            os.rmdir(step.path)
        os.symlink(step.target, step.path)
    elif step.after is None:
        _expect(step.path, step.before)
        os.unlink(step.path)
    else:
        temporary = _temporary(step.path)
        try:
            _fill(temporary, step.after, now)
            _expect(step.path, step.before)
            os.replace(temporary, step.path)
        finally:
            _discard(temporary)
    _sync(os.path.dirname(step.path))


def _expect(path: str, state: State | None) -> None:
    """Claude Code knows nothing of our lock, so look once more at the last instant."""
    if look_at(path) != state:
        raise Failure(f"{short_path(path)} changed meanwhile")


def _fill(file: str, state: State, now: int) -> None:
    with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, state.mode), "wb") as stream:
        stream.write(state.content)
        stream.flush()
        with contextlib.suppress(PermissionError):  # a Windows drive has no modes
            os.fchmod(stream.fileno(), state.mode)
        os.utime(stream.fileno(), ns=(now, now if state.mtime_ns is None else state.mtime_ns))
        os.fsync(stream.fileno())


def _temporary(path: str) -> str:
    """Short whatever the file's name is, and the same each time, so that a stray one is found."""
    mark = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
    return os.path.join(os.path.dirname(path), f".ccmemd-{mark}.tmp")


def _discard(file: str) -> None:
    if os.path.lexists(file):
        os.unlink(file)


def _sync(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # not every filesystem can sync a folder
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
