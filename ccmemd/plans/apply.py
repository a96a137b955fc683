"""Carrying a plan out: journal first, then one atomic step at a time."""

import contextlib
import functools
import os
import time
from collections.abc import Callable

from ..claude.files import LARGEST_KEPT
from ..disk import atomic
from ..disk.digests import digest_of
from ..errors import Failure, explain
from ..index import contents
from ..index.database import Connection, Index
from ..index.read import Reader
from ..index.read.journal import Stage, StepRow
from ..index.write import journal, reviews
from ..text.display import short_path
from . import unkept
from .journal import under_way
from .plan import Change, LinkStep, Move, Plan, State, Step, list_notes, look_at, missing_folders


def apply(plan: Plan, index: Index) -> int:
    """Take the plan's steps, and return the id of its operation.

    The writers' lock is held throughout, so that a daemon never records half a plan.
    """
    with index.locked(), under_way():
        _check(plan)
        with index.write() as connection:
            with Reader(index.file) as reader:
                excluded = unkept.unkept_changes(reader, plan)
            # Those of an interrupted run come first, since joining it drops some of its steps.
            touched = journal.touched(connection, plan.operation) if plan.operation else []
            operation = _begin(connection, plan)
            # A scan knows our own writes by an mtime that is no earlier than their operation.
            now = time.time_ns()
            unkept.hold(operation, excluded)
            if not plan.undoes:
                unkept.leave_replaced(operation, excluded)
            unkept_paths = plan.keeps_no_copy | {step.path for step in excluded}
            _journal_steps(connection, plan, operation, now, unkept_paths)
        try:
            for path in {one.path for one in (*touched, *plan.steps)}:
                atomic.discard_leftover(path)
            for step in plan.steps:
                _take(step, now)
        except (OSError, Failure) as error:
            raise Failure(
                f"stopped partway: {explain(error)}", _advice_after_stopping(plan)
            ) from None
        if plan.undoes:
            _remove_folders_that_were_made(touched)
        with index.write() as connection:
            _finish(connection, plan, operation, touched)
        unkept.release(operation)
        if plan.undoes:
            unkept.discard_replaced(operation, (one.path for one in touched))
    return operation


def _advice_after_stopping(plan: Plan) -> str:
    if plan.undoes:
        return "Run `ccmemd undo` again once that is mended."
    return "`ccmemd undo` reverses what was done, and `ccmemd undo --complete` does the rest."


def _remove_folders_that_were_made(touched: list[journal.Touched]) -> None:
    made = {folder for one in touched for folder in one.new_folders or ()}
    for folder in sorted(made, reverse=True):
        with contextlib.suppress(OSError):  # something else lives there now
            os.rmdir(folder)


def _finish(
    connection: Connection, plan: Plan, operation: int, touched: list[journal.Touched]
) -> None:
    for sequel in plan.also_undoes:
        journal.set_stage(connection, sequel, Stage.UNDONE)
    journal.set_stage(connection, operation, Stage.UNDONE if plan.undoes else Stage.DONE)
    journal.record_relinks(connection, operation, plan.relinks, undone=plan.undoes)
    reviews.record(connection, plan.reviewed, operation)
    if plan.undoes:
        reviews.take_back(connection, operation)
    if plan.relinks:  # changes that wait go with their project
        reviews.outdate_all(connection)
    for one in touched:
        if os.path.lexists(one.path):  # an interrupted run may have meant to remove it
            journal.set_retired(connection, one.path, False)


def _check(plan: Plan) -> None:
    """Refuse if anything that the plan was worked out from has changed."""
    changed = [path for path, state in plan.seen.items() if look_at(path) != state]
    changed += [folder for folder, notes in plan.listed.items() if list_notes(folder)[0] != notes]
    unlinked = {step.path for step in plan.steps if isinstance(step, LinkStep) and step.is_removed}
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


def _begin(connection: Connection, plan: Plan) -> int:
    """Journal that the plan is under way, and return the operation's id."""
    # Marked beforehand, so that an interrupted plan's deletions are no loss either.
    for step in filter(_is_removal, plan.steps):
        journal.set_retired(connection, step.path, True)
    operation = plan.operation
    if operation is None:
        is_automatic = plan.is_automatic or any(one.is_automatic for one in plan.relinks)
        operation = journal.begin(connection, plan.summary, plan.relinks, is_automatic=is_automatic)
    elif plan.undoes:
        # From its first step on, the copies can no longer be relied on.
        journal.record_relinks(connection, operation, plan.relinks, undone=True)
        journal.set_stage(connection, operation, Stage.UNDOING)
    else:
        journal.set_stage(connection, operation, Stage.APPLYING)
    return operation


def _journal_steps(
    connection: Connection, plan: Plan, operation: int, now: int, unkept_paths: set[str]
) -> None:
    """Journal the steps. Of those at `unkept_paths`, only the digests are kept."""
    if plan.operation is None or plan.replaces_steps is not None:
        journal.drop_steps(connection, operation, plan.replaces_steps or [])
        journal.claim_workspaces(connection, plan.workspaces)
        rows = []
        for step in plan.steps:
            is_kept = step.path not in unkept_paths
            keep = functools.partial(_keep, connection) if is_kept else digest_of
            rows.append((_row(step, keep, now, plan), missing_folders(step.path)))
        journal.add_steps(connection, operation, rows)


def _is_removal(step: Step) -> bool:
    if isinstance(step, Change):
        return step.after is None
    return isinstance(step, LinkStep) and step.is_removed


def _row(step: Step, keep: Callable[[bytes], str], now: int, plan: Plan) -> StepRow:
    if isinstance(step, Move):
        return StepRow(step.path, source=step.source, origin=plan.origin)
    if isinstance(step, LinkStep):
        return StepRow(step.path, link_to=step.target)
    before = step.before
    after = step.after
    either = before or after
    return StepRow(
        step.path,
        mode=either.mode if either else 0,
        before=keep(before.content) if before else None,
        before_mtime_ns=_mtime(before, now) if before else None,
        after=keep(after.content) if after else None,
        after_mtime_ns=_mtime(after, now) if after else None,
        origin=step.origin or plan.origin,
        needs_no_review=step.path in plan.needs_no_review,
    )


def _mtime(state: State, now: int) -> int:
    return now if state.mtime_ns is None else state.mtime_ns


def _keep(connection: Connection, content: bytes) -> str:
    # Only a new file can be this large, and its digest is all that undo needs.
    if len(content) > LARGEST_KEPT:
        return digest_of(content)
    return contents.keep(connection, content)


def _take(step: Step, now: int) -> None:
    for folder in reversed(missing_folders(step.path)):
        os.mkdir(folder, 0o700)
        atomic.sync_folder(os.path.dirname(folder))
    if isinstance(step, Move):
        _expect(step.path, None)
        os.rename(step.source, step.path)
    elif isinstance(step, LinkStep) and step.is_removed:
        os.unlink(step.path)
    elif isinstance(step, LinkStep):
        with contextlib.suppress(FileNotFoundError):
            os.rmdir(step.path)
        os.symlink(step.target, step.path)
    elif step.after is None:
        _expect(step.path, step.before)
        os.unlink(step.path)
    else:
        with atomic.replacing(step.path, step.after.mode, _mtime(step.after, now)) as stream:
            stream.write(step.after.content)
            atomic.flush(stream)
            _expect(step.path, step.before)
        return
    atomic.sync_folder(os.path.dirname(step.path))


def _expect(path: str, state: State | None) -> None:
    """Look at a file once more at the last instant, as Claude Code knows nothing of our lock."""
    if look_at(path) != state:
        raise Failure(f"{short_path(path)} changed meanwhile")
