"""Entries that have left a MEMORY.md while their notes stayed. A clobber takes many at once."""

import itertools
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX, as_text
from ..index.read import Event, Reader, Store, rewrites
from ..projects.history import events_of
from ..projects.lineage import Lineage
from .link_graph import LinkGraph
from .versions import by_note, exists_after

_FEWEST, _SHARE = 3, 1 / 3


class Clobber(NamedTuple):
    store: Store
    event: int  # the change to MEMORY.md
    at: float
    notes: int  # how many still have no entry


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
    read: Callable[[str], bytes | None] = lambda _: None,
) -> bool:
    """Whether a MEMORY.md lost a large share of the entries of notes that are still there.

    Give `read`, for a note's content, so that entries moved into a linked note count as kept.
    """
    graph = LinkGraph(remaining_notes, (), lambda file: as_text(read(file) or b""))
    listed = graph.listed_in(as_text(before))
    return _is_large_share(listed.intersection(graph.unreached(as_text(after))), listed)


def recent_clobbers(reader: Reader, seconds: float) -> list[Clobber]:
    """Each store's latest clobber, if many of those entries are still gone."""
    since, lineage, found = time.time() - seconds, Lineage(reader), []
    for store in filter(
        None, map(reader.store, rewrites.stores_with_rewritten_index(reader, since))
    ):
        digests = {f.file: f.digest for f in reader.files(store.id) if f.is_note}
        if lineage.is_superseded(store) or digests.get(MEMORY_INDEX, "") is None:
            continue

        def text_of(file: str, digests: dict[str, str | None] = digests) -> str:
            return as_text(reader.content(digests.get(file)) or b"")

        graph = LinkGraph(digests, (store.folder, store.notes_folder), text_of)
        for drop in drops_in(reader, store, graph, graph.unreached(text_of(MEMORY_INDEX))):
            if drop.is_clobber and drop.change.at > since:
                found.append(Clobber(store, drop.change.id, drop.change.at, len(drop.notes)))
                break
    return found


def drops_in(
    reader: Reader, store: Store, graph: LinkGraph, unreached: Collection[str]
) -> list[Drop]:
    """Newest first: the changes that took these notes' entries, unless a plan did."""
    if not unreached:
        return []
    history = by_note(events_of(reader, store))
    planned = rewrites.planned_transitions(reader, f"{store.notes_folder}/{MEMORY_INDEX}")
    left, drops = set(unreached), []
    for change, before in itertools.pairwise(reversed(history.get(MEMORY_INDEX, []))):
        new = change.digest if exists_after(change) else None
        if not left or not exists_after(before) or (new, before.digest) in planned:
            continue  # an undo gives back the state that was, with its own losses
        listed = graph.listed_in(as_text(reader.content(before.digest) or b""))
        lost, left = listed & left, left - listed
        if lost and (before.digest, new) not in planned:
            drops.append(Drop(before, change, sorted(lost), _is_large_share(lost, listed)))
    return drops


def _is_large_share(lost: Collection[str], listed: Collection[str]) -> bool:
    return len(lost) >= max(_FEWEST, _SHARE * len(listed))
