"""`undo`: which operation is meant, and the plan that reverses or completes it."""

import os

from ..claude.files import LARGEST_KEPT
from ..errors import Failure
from ..index.read import Reader
from ..index.read.journal import (
    LATE_TRANSCRIPTS,
    Operation,
    Relink,
    Stage,
    last_operation,
    last_writer,
    operation_by_id,
    standing_after,
    steps_of,
)
from ..index.read.relinks import Bond
from ..locations import is_within
from ..text.display import count, short_path
from ..text.remedy import Remedy
from ..text.times import HOUR, ago, elapsed
from . import journal
from .plan import MOST_IN_FULL, Change, Plan
from .replay import ChangedSince, replay, take_back_moves

_TO_LIST = Remedy("To see the operations", ("undo", "--list"))


def plan_undo(reader: Reader, wanted: int | None, *, complete: bool) -> Plan:
    """The plan for the operation with this id, or with none for the one that the user means."""
    if wanted is not None:
        operation = _named(reader, wanted)
    elif complete:
        operation = _left_unfinished(reader)
    else:
        operation = _meant(reader)
    if complete and not operation.was_interrupted:
        raise Failure(f"operation {wanted} was not interrupted, so there is nothing to complete")
    try:
        if complete and operation.stage is Stage.APPLYING:
            plan = journal.completing(reader, operation)
        else:
            plan = _undoing(reader, operation)
    except Failure as failure:
        if wanted is None and not complete:
            others = "Operations on other files can still be undone. To see them"
            failure.advice.append(Remedy(others, ("undo", "--list")))
        raise
    if len(operation.relinks) > MOST_IN_FULL:
        plan.digest = [f"It concerns {len(operation.relinks):,} stores."]
    plan.remarks.append(_when(operation))
    later = [one for one in standing_after(reader, operation.id) if one.id not in plan.also_undoes]
    if later:
        stays = "stays" if len(later) == 1 else "stay"
        sentence = f"{count(len(later), 'later operation')} {stays}. To see all"
        plan.remarks.append(Remedy(sentence, ("undo", "--list")))
    return plan


def _named(reader: Reader, wanted: int) -> Operation:
    operation = operation_by_id(reader, wanted)
    if operation is None:
        raise Failure(f"there is no operation {wanted}", _TO_LIST)
    if operation.stage is Stage.UNDONE:
        raise Failure(f"operation {wanted} is undone already", _TO_LIST)
    return operation


def _left_unfinished(reader: Reader) -> Operation:
    operation = journal.interrupted(reader)
    if operation is None:
        raise Failure("the last operation was not interrupted, so there is nothing to complete")
    return operation


def _meant(reader: Reader) -> Operation:
    """An unfinished undo, else the user's own last operation if it is recent, else the last one."""
    unfinished = journal.interrupted(reader)
    if unfinished and unfinished.stage is Stage.UNDOING:
        return unfinished
    own = last_operation(reader, asked_for=True)
    if own and elapsed(own.at) < HOUR:
        return own
    last = last_operation(reader)
    if last is None:
        raise Failure("there is nothing to undo")
    return last


def _when(operation: Operation) -> str:
    how = "was interrupted" if operation.stage is Stage.APPLYING else "ran"
    unasked = " ccmemd began it unasked." if operation.is_automatic else ""
    return f"That operation {how} {ago(operation.at)}.{unasked}"


def _undoing(reader: Reader, operation: Operation) -> Plan:
    if operation.stage is not Stage.UNDOING:
        _refuse_after_a_later_relink(reader, operation)
    try:
        plan = replay(reader, operation, f"Undo: {operation.summary}", backwards=True)
    except ChangedSince as change:
        writer = last_writer(reader, change.path)
        if writer and writer.id > operation.id:
            change.advice = [_to_undo_first(writer)]
        raise
    for relink in operation.relinks:
        plan.relinks.append(Relink(relink.store_id, relink.after, relink.before))
        store = reader.store(relink.store_id)
        if store and store.is_removed and relink.bond != Bond.REPLACED:
            if store.is_excluded:
                cause = f"the old store is gone and {store.label} is excluded"
                raise Failure(f"{cause}, so these are the only copies", "Nothing was done.")
            _refuse_to_remove_what_is_not_kept(plan)
            gone = "The old store is gone, so these are the only copies on disk. To bring it back"
            plan.warn(Remedy(gone, ("restore", store.selector)))
    for sequel in _late_transcripts_of(reader, operation):
        take_back_moves(reader, sequel, plan)
    return plan


def _late_transcripts_of(reader: Reader, operation: Operation) -> list[Operation]:
    """The operations that brought the transcripts which were in use at this relink."""
    stores = filter(None, (reader.store(relink.store_id) for relink in operation.relinks))
    summaries = {LATE_TRANSCRIPTS + store.label for store in stores}
    return [later for later in standing_after(reader, operation.id) if later.summary in summaries]


def _refuse_after_a_later_relink(reader: Reader, operation: Operation) -> None:
    """Refuse if its notes have gone on to another store, where its paths do not reach them."""
    places = {os.path.dirname(step.path) for step in steps_of(reader, operation.id)}
    places |= {relink.folder for relink in operation.relinks if relink.folder}
    relinked = {relink.store_id for relink in operation.relinks}
    for later in standing_after(reader, operation.id):
        for relink in later.relinks:
            store = reader.store(relink.store_id)
            if store is None:
                continue
            folders = (store.folder, store.notes_folder)
            is_touched = any(is_within(place, folder) for place in places for folder in folders)
            if is_touched or store.id in relinked:
                cause = f"{store.label} has been relinked since, so nothing was done"
                raise Failure(cause, _to_undo_first(later))


def _to_undo_first(later: Operation) -> Remedy:
    sentence = f"A later operation did that ({later.summary}). To reverse it first"
    return Remedy(sentence, ("undo", str(later.id)))


def _refuse_to_remove_what_is_not_kept(plan: Plan) -> None:
    for step in plan.steps:
        if isinstance(step, Change) and step.before and len(step.before.content) > LARGEST_KEPT:
            raise Failure(
                f"{short_path(step.path)} is the only copy left, and is too large to keep",
                "Nothing was done. Move it elsewhere first.",
            )
