"""Entries that have left a MEMORY.md while their notes stayed. A clobber takes many at once."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX, as_text
from ..index.read import Event, Reader, Store, guards
from ..index.read.journal import Stage
from .link_graph import LinkGraph
from .versions import History, exists_after

_FEWEST, _SHARE = 3, 1 / 3


class Drop(NamedTuple):
    """One change to MEMORY.md, and the notes that have had no entry since."""

    before: Event
    change: Event
    notes: list[str]
    is_clobber: bool


def is_clobber(
    before: bytes,
    after: bytes,
    remaining_notes: Collection[str],
    read: Callable[[str], bytes | None],
) -> bool:
    """Whether a MEMORY.md lost a large share of the entries of notes that are still there.

    `read` gives a note's content, so that entries moved into a linked note count as kept.
    """
    graph = LinkGraph(remaining_notes, (), lambda file: as_text(read(file) or b""))
    listed = graph.listed_in(as_text(before))
    return _is_large_share(listed.intersection(graph.unreached(as_text(after))), listed)


def drops_in(
    reader: Reader, store: Store, history: History, graph: LinkGraph, unreached: Collection[str]
) -> list[Drop]:
    """Newest first: the changes that took these notes' entries, unless a plan did."""
    planned = guards.planned_transitions(reader, f"{store.notes_folder}/{MEMORY_INDEX}")
    left, drops = set(unreached), []
    events = history.get(MEMORY_INDEX, [])
    states = [None, *(event.digest if exists_after(event) else None for event in events)]
    for number in reversed(range(1, len(events))):
        before, change = events[number - 1 : number + 1]
        earlier, old, new = states[number - 1 : number + 2]
        # An undo gives back the state that was, with its own losses.
        is_undo = earlier == new and planned.get((new, old)) in (Stage.UNDOING, Stage.UNDONE)
        if not left or old is None or is_undo:
            continue
        listed = graph.listed_in(as_text(reader.content(before.digest) or b""))
        lost, left = listed & left, left - listed
        if lost and (old, new) not in planned:
            drops.append(Drop(before, change, sorted(lost), _is_large_share(lost, listed)))
    return drops


def _is_large_share(lost: Collection[str], listed: Collection[str]) -> bool:
    return len(lost) >= max(_FEWEST, _SHARE * len(listed))
