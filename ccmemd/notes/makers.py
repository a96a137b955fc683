"""Telling from the journal which file events were ccmemd's own."""

import functools
from collections.abc import Sequence

from ..index.read import Reader, authors
from ..index.read.authors import Author, DatedStep, Maker, PlacedEvent
from ..locations import path_and_parents

_TICKS_NS = (10**9, 10**7, 1000, 100)


def makers_of(reader: Reader, events: Sequence[PlacedEvent]) -> dict[int, Author]:
    """Who made each event, by its id. A note that was there at first sight has no maker."""
    first_scan = authors.first_scan(reader)
    first_look = functools.cache(functools.partial(authors.first_look, reader))

    def was_there(event: PlacedEvent) -> bool:
        if event.event != "created" or event.at > first_look(event.store_id):
            return False
        # A root or a drive that joins later brings old notes too.
        return not first_scan or min(event.at, event.mtime_ns / 1e9 + 1) <= first_scan

    steps: dict[str, list[DatedStep]] = {}
    for step in authors.steps_near(reader, (event.path for event in events)):
        for path in filter(None, (step.row.path, step.row.source)):
            steps.setdefault(path, []).append(step)
    # The journal goes first, since a note that a plan brings keeps its age.
    makers = {}
    for event in events:
        author = _author(event, steps)
        if author.maker is not Maker.OUTSIDE or not was_there(event):
            makers[event.id] = author
    return makers


def _author(event: PlacedEvent, steps: dict[str, list[DatedStep]]) -> Author:
    places = dict.fromkeys([*path_and_parents(event.path), event.folder]) if steps else {}
    for place in places:
        for step in steps.get(place, ()):
            if step.at > event.at:
                continue
            if _did(step, place, event, backwards=False):
                is_news = step.row.origin and not step.row.needs_no_review
                return Author(Maker.MIRROR if is_news else Maker.PLAN, step.row.origin)
            if step.is_undone and _did(step, place, event, backwards=True):
                return Author(Maker.UNDO)
    return Author(Maker.PLAN if event.on_purpose else Maker.OUTSIDE)


def _did(step: DatedStep, place: str, event: PlacedEvent, *, backwards: bool) -> bool:
    """Whether a step of the journal, or its undoing, caused an event at or below `place`."""
    row = step.row
    is_gone = event.event == "deleted"
    if row.source or row.link_to:  # these keep a note's mtime, so a later write is not theirs
        empties = (place == row.source) != backwards
        return is_gone == empties and event.mtime_ns / 1e9 <= step.at and event.event != "modified"
    old_digest = row.after if backwards else row.before
    new_digest = row.before if backwards else row.after
    new_mtime_ns = row.before_mtime_ns if backwards else row.after_mtime_ns
    if is_gone:
        return bool(event.on_purpose) and new_mtime_ns is None and old_digest == event.digest
    return event.digest in (new_digest, None) and _is_same_time(event.mtime_ns, new_mtime_ns)


def _is_same_time(found: int, written: int | None) -> bool:
    """Whether two mtimes agree, given that some filesystems round by up to two seconds."""
    if written is None:
        return False
    tick = next((tick for tick in _TICKS_NS if found % tick == 0), 0)
    return abs(found - written) <= 2 * tick
