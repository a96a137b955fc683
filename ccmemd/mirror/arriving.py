"""Applying what arrives as one plan, and dealing with a plan that was killed or undone."""

import contextlib
import os

from ..errors import Failure
from ..index.read import Reader
from ..index.read.journal import Stage, steps_of, undone_arrivals, undone_imports
from ..locations import path_and_parents
from ..plans import journal
from ..plans.plan import Plan
from .clone import blob_id
from .holds import UNDONE
from .local_store import LocalStore
from .state import MirrorState, Pairing


def apply_arrivals(plan: Plan, state: MirrorState) -> None:
    """Apply a plan, and advance the bases by what `state.arrivals` says that it is for."""
    from ..index.database import Index
    from ..plans.apply import apply

    with Index() as index, index.locked():
        with Reader() as reader:
            _require_no_interrupted_operation(reader)
            plan = journal.vetted(reader, plan)
        state.save()
        apply(plan, index)
        for key, arrival in state.arrivals.items():
            state.pairings[key].advance(arrival.base)
        state.arrivals = {}
        state.save()


def recover(state: MirrorState, *, may_write: bool) -> None:
    """Finish an arrival that was killed. A store that got only part of it is merged again."""
    with Reader() as reader:
        operation = journal.interrupted(reader)
        if operation and operation.stage is Stage.APPLYING and may_write:
            is_ours = any(step.origin for step in steps_of(reader, operation.id))
        else:
            is_ours = False
            _require_no_interrupted_operation(reader)
    if is_ours:
        _complete()
    for key, arrival in state.arrivals.items():
        ours = LocalStore(state.pairings[key].folder).contents.blobs
        if all(ours.get(file) == blob for file, blob in arrival.written.items()):
            state.pairings[key].advance(arrival.base)
    state.arrivals = {}


def hold_what_was_undone(reader: Reader, state: MirrorState) -> None:
    """Hold each undone arrival, so that it neither travels nor comes again unasked.

    An import counts where the repository has its text, which may be another machine's own work.
    """
    imports = undone_imports(reader)
    undone = undone_arrivals(reader) | imports
    # The oldest goes last, since it is the one that says what a note was put back to.
    unseen = sorted(undone.keys() - set(state.undos_seen), reverse=True)
    steps = [(step, at in imports) for at in unseen for step in undone[at]]
    by_folder: dict[str, list[Pairing]] = {}
    if steps:
        for pairing in state.pairings.values():
            by_folder.setdefault(os.path.realpath(pairing.folder), []).append(pairing)
    for step, is_import in steps:
        for folder in path_and_parents(step.path):
            for pairing in by_folder.get(folder, ()):
                file = os.path.relpath(step.path, folder)
                is_shared = _blob_of(reader, step.after) == pairing.base.get(file)
                if is_import and not is_shared and file not in pairing.undone:
                    continue
                blob = _blob_of(reader, step.before)
                base = _base_before(pairing, file, blob)
                pairing.held[file] = UNDONE._replace(blob=blob, base=base)
                pairing.at_rest = ""
    state.undos_seen = sorted(undone)


def _blob_of(reader: Reader, digest: str | None) -> str | None:
    content = reader.content(digest)
    return None if content is None else blob_id(content)


def _base_before(pairing: Pairing, file: str, blob: str | None) -> str | None:
    """The text that both sides had when a note had the one that an undo has put back."""
    edit = pairing.merged_edits.get(file)
    return edit.base if edit and edit.blob == blob else blob


def _complete() -> None:
    """Apply the remaining steps of the interrupted operation."""
    from ..index.database import Index
    from ..plans.apply import apply

    with Index() as index, index.locked():
        with Reader() as reader:
            operation = journal.interrupted(reader)
            if not operation:
                return
            # If a note was written since, the operation ends where it stopped.
            plan = Plan(operation.summary)
            plan.operation = operation.id
            with contextlib.suppress(Failure):
                plan = journal.completing(reader, operation)
        apply(plan, index)


def _require_no_interrupted_operation(reader: Reader) -> None:
    """Fail if an operation was interrupted, since half of one is no state to send."""
    operation = journal.interrupted(reader)
    if operation:
        raise Failure("an interrupted operation must be ended first", journal.settling(operation))
