"""Applying what arrives as one plan, and making sense of one that was killed or undone."""

import contextlib
import os

from ..errors import Failure
from ..index.read import Reader
from ..index.read.journal import Stage, steps_of, undone_arrivals
from ..locations import lineage
from ..plans import journal
from ..plans.plan import Plan
from .holds import UNDONE
from .local_store import LocalStore
from .state import MirrorState


def apply_arrivals(plan: Plan, state: MirrorState) -> None:
    """`state.arrivals` says what the plan is for."""
    from ..index.database import Index
    from ..plans.apply import apply

    with Index() as index, index.locked():
        with Reader() as reader:
            _refuse_to_bury(reader)
            plan = journal.vetted(reader, plan)
        state.save()
        apply(plan, index)
        for key, arrival in state.arrivals.items():
            state.pairings[key].advance(arrival.base)
        state.arrivals = {}
        state.save()


def recover(state: MirrorState, *, may_write: bool) -> None:
    """A store that got only part of its arrival keeps its old base, and is merged again."""
    with Reader() as reader:
        operation = journal.interrupted(reader)
        if operation and operation.stage is Stage.APPLYING and may_write:
            is_ours = any(step.origin for step in steps_of(reader, operation.id))
        else:
            is_ours = False
            _refuse_to_bury(reader)
    if is_ours:
        _complete()
    for key, arrival in state.arrivals.items():
        ours = LocalStore(state.pairings[key].folder).contents[0]
        if all(ours.get(file) == blob for file, blob in arrival.written.items()):
            state.pairings[key].advance(arrival.base)
    state.arrivals = {}


def hold_what_was_undone(reader: Reader, state: MirrorState) -> None:
    """An undo is for this machine: it neither travels nor is reversed until the user says so."""
    undone = undone_arrivals(reader)
    paths = [path for at, paths in undone.items() if at not in state.undos_seen for path in paths]
    folders = {os.path.realpath(p.folder): p for p in state.pairings.values()} if paths else {}
    for path in paths:
        for folder in filter(folders.__contains__, lineage(path)):
            folders[folder].held[path[len(folder) + 1 :]] = UNDONE
            folders[folder].at_rest = ""
    state.undos_seen = sorted(undone)


def _complete() -> None:
    from ..index.database import Index
    from ..plans.apply import apply

    with Index() as index, index.locked():
        with Reader() as reader:
            if not (operation := journal.interrupted(reader)):
                return
            # If a note was written since, the operation ends where it stopped.
            plan = Plan(operation.summary)
            plan.operation = operation.id
            with contextlib.suppress(Failure):
                plan = journal.completing(reader, operation)
        apply(plan, index)


def _refuse_to_bury(reader: Reader) -> None:
    """`undo` reaches only the last operation, and half of one is no state to send."""
    if operation := journal.interrupted(reader):
        raise Failure("an interrupted operation must be ended first", journal.settling(operation))
