"""Turning an operation's journalled steps into a plan again, forwards or backwards.

Steps that the disk already agrees with are passed over, so a replay can begin at any point.
"""

import os
from collections import defaultdict
from typing import NamedTuple

from ..disk.digests import digest_of
from ..errors import Failure
from ..index.read import Reader
from ..index.read.journal import Operation, StepRow, steps_of
from ..text.display import short_path
from . import unkept
from .plan import Plan, look_at


class ChangedSince(Failure):
    """A file holds neither what a step found nor what it wrote."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"{short_path(path)} has changed since, and that would be lost, so nothing was done",
            "`ccmemd diff` shows the change, and `ccmemd restore` brings back one note.",
        )
        self.path = path


class FileSide(NamedTuple):
    """A file before or after a step. With no time, there was no file."""

    digest: str | None
    mtime_ns: int | None

    @classmethod
    def before(cls, row: StepRow) -> "FileSide":
        return cls(row.before, row.before_mtime_ns)

    @classmethod
    def after(cls, row: StepRow) -> "FileSide":
        return cls(row.after, row.after_mtime_ns)

    @property
    def is_forgotten(self) -> bool:
        return self.digest is None and self.mtime_ns is not None

    def holds(self, content: bytes | None) -> bool:
        if content is None:
            return self.mtime_ns is None
        return digest_of(content) == self.digest


class _Texts:
    """Finds the texts of an operation. An excluded project's are not in the index."""

    def __init__(self, reader: Reader, operation: int, rows: list[StepRow]) -> None:
        self._reader = reader
        self._operation = operation
        self._paths = {row.before: row.path for row in rows}

    def find(self, path: str, digest: str) -> bytes | None:
        content = self._reader.content(digest)
        if content is None:
            content = unkept.held(self._operation, digest)
        if content is None:
            content = unkept.replaced(self._operation, path, digest)
        if content is None and digest in self._paths:  # the operation only took it elsewhere
            state = look_at(self._paths[digest])
            content = state.content if state and digest_of(state.content) == digest else None
        return content


def replay(reader: Reader, operation: Operation, summary: str, *, backwards: bool) -> Plan:
    """The plan that takes the operation's remaining steps, or takes back those that were taken."""
    plan = Plan(summary)
    plan.operation = operation.id
    plan.undoes = backwards
    rows = steps_of(reader, operation.id)
    if backwards:
        rows = [_reversed(row) for row in reversed(rows)]
    # An operation that was joined by a second run can have two steps for one file.
    still_to_come: dict[str, list[FileSide]] = defaultdict(list)
    for row in rows:
        still_to_come[row.path].append(FileSide.after(row))
    texts = _Texts(reader, operation.id, rows)
    for row in rows:
        del still_to_come[row.path][0]
        if row.link_to:
            _replay_link(plan, row.path, row.link_to)
        elif row.source:
            _replay_move(plan, row.source, row.path)
        else:
            _replay_change(plan, row, still_to_come[row.path], texts)
    return plan


def take_back_moves(reader: Reader, operation: Operation, plan: Plan) -> None:
    """Have an undo reverse another operation as well, which did nothing but move files."""
    for row in reversed(steps_of(reader, operation.id)):
        if row.source:
            _replay_move(plan, row.path, row.source)
    plan.also_undoes.append(operation.id)


def _reversed(row: StepRow) -> StepRow:
    if row.source:
        return row._replace(path=row.source, source=row.path)
    return row._replace(
        before=row.after,
        before_mtime_ns=row.after_mtime_ns,
        after=row.before,
        after_mtime_ns=row.before_mtime_ns,
    )


def _replay_link(plan: Plan, path: str, target: str) -> None:
    is_made = os.path.islink(path) and os.readlink(path) == target
    if is_made and plan.undoes:
        plan.unlink(path)
    elif not is_made and not plan.undoes:
        plan.link(path, target)


def _replay_move(plan: Plan, source: str, path: str) -> None:
    # Contents are not compared: lines that a resumed session appended simply move along.
    if not os.path.lexists(source):
        return
    if plan.is_taken(path):
        plan.warn(f"{short_path(source)} stays, since {short_path(path)} exists as well.")
    else:
        plan.rename(source, path)


def _replay_change(plan: Plan, row: StepRow, later: list[FileSide], texts: _Texts) -> None:
    current = plan.read(row.path)
    old = FileSide.before(row)
    new = FileSide.after(row)
    if new.holds(current):
        return
    if old.is_forgotten or new.is_forgotten:
        raise Failure(
            f"what was kept of {short_path(row.path)} has been forgotten, so nothing was done",
            "`ccmemd restore` still brings back other notes.",
        )
    if any(side.holds(current) for side in later):
        return
    if not old.holds(current):
        raise ChangedSince(row.path)
    if new.digest is None:
        plan.remove(row.path)
        return
    content = texts.find(row.path, new.digest)
    if content is None and plan.undoes:  # a plan replaces no file that is too large to keep
        raise Failure(
            f"no copy of {short_path(row.path)} is left, as its project was excluded, "
            "so nothing was done"
        )
    if content is None:
        cause = f"{short_path(row.path)} was too large to keep"
        raise Failure(cause, "Run the first command again instead.")
    plan.write(row.path, content, new.mtime_ns, mode=row.mode)
