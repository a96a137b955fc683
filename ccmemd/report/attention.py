"""What needs a person's attention, each with the commands that settle it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read.journal import Operation
from ..notes.losses import Loss
from ..plans.journal import settling
from ..projects.usage import Freshness
from ..relink.folder_moves import group_moves
from ..text.display import count, short_path
from ..text.remedy import Remedy
from ..text.times import DAY, MINUTE, ago, duration_words
from .build import Standing
from .remedies import next_steps, restoring


class Concern(NamedTuple):
    label: str
    facts: str
    remedies: list[Remedy]  # the likeliest first
    moved_to: str | None = None


class ConcernGroup(NamedTuple):
    name: str
    title: str
    meaning: str
    concerns: list[Concern]


def needing_attention(
    standings: Sequence[Standing], losses: Sequence[Loss], unsettled: Operation | None
) -> list[ConcernGroup]:
    """The most pressing first. A pinned store has been decided on."""
    undecided = [one for one in standings if not one.store.pinned and not one.store.is_removed]
    moved = [one for one in undecided if one.store.needs_relink]
    others = [one for one in undecided if not one.store.needs_relink]
    orphans = sorted((one for one in others if one.store.is_orphaned), key=_newest_first)
    gone = [_orphan(one) for one in orphans]
    doubtful = [_doubt(one) for one in others if one.store.status is Status.UNRESOLVED]
    oldest = sorted(others, key=lambda one: one.store.modified_at or 0)
    stale = [_stale(one) for one in oldest if one.freshness is Freshness.STALE_IN_USE]
    lost = [
        Concern(store.label, f"{count(notes, 'note')} deleted {ago(at)}", [restoring(store)])
        for store, _, at, notes in losses
    ]
    moves = list(_moves(moved, unsettled))
    groups = (
        ConcernGroup("moved", "Moved", "Sessions in the new folder lack these notes.", moves),
        ConcernGroup("lost", "Lost notes", "Many went at once.", lost),
        ConcernGroup("orphaned", "Orphaned", "The workspace is gone.", gone),
        ConcernGroup("unresolved", "Unresolved", "There is doubt, so do not delete.", doubtful),
        ConcernGroup("stale-in-use", "Stale but in use", "Old notes still steer sessions.", stale),
    )
    return [group for group in groups if group.concerns]


def _newest_first(one: Standing) -> tuple[bool, float]:
    return one.at_least, one.seconds_in_status


def _moves(moved: Sequence[Standing], unsettled: Operation | None) -> Iterator[Concern]:
    # A team store goes along with the project's.
    stores = [one.store for one in moved if not one.store.kind.traits.subfolder]
    half_done = {relink.store_id for relink in unsettled.relinks} if unsettled else set()
    for move in group_moves((store, store.moved_to or "") for store in stores):
        first = move.stores[0]
        facts = count(sum(store.note_count for store in move.stores), "note")
        if len(move.stores) > 1:
            label, facts = short_path(move.old), f"{count(len(move.stores), 'project')}, {facts}"
            steps = [Remedy("bring the notes of all moved projects along", ("relink", "--all"))]
        else:
            label, steps = first.label, next_steps(first)
            facts += ". Another folder stands at the old path" * first.exists
        if unsettled and any(store.id in half_done for store in move.stores):
            steps = [settling(unsettled)]
        yield Concern(label, facts, steps, short_path(move.new))


def _orphan(one: Standing) -> Concern:
    length = duration_words(one.seconds_in_status)
    if not one.at_least:
        gone = f"gone for {length}" if one.seconds_in_status >= MINUTE else "just gone"
    elif one.seconds_in_status < DAY:
        gone = "already gone when first seen"
    else:
        gone = f"gone for at least {length}"
    return Concern(one.store.label, f"{_notes(one)}, {gone}", next_steps(one.store))


def _doubt(one: Standing) -> Concern:
    why = one.store.detail or one.store.reason
    return Concern(one.store.label, f"{_notes(one)}, {why}", next_steps(one.store))


def _stale(one: Standing) -> Concern:
    facts = f"{_notes(one)}, written {one.written}, used {one.used}"
    step = Remedy("see whether they still hold", ("note", "list", one.store.selector))
    return Concern(one.store.label, facts, [step])


def _notes(one: Standing) -> str:
    return count(one.store.note_count, "note")
