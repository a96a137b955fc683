"""Telling two projects' notes apart, when one has taken the path that the other had."""

import contextlib
import math
import os

from ..classify.verdict import Reason
from ..claude.names import encode
from ..claude.places import project_place
from ..disk import system
from ..index.read import Reader, Store
from ..index.read.journal import Bond
from ..plans.plan import State
from ..projects.lineage import Lineage


def replaced_at(store: Store) -> float:
    """When another folder took the workspace's path, in nanoseconds.

    That folder may have been made long before and renamed, so its birth alone does not tell.
    """
    old, new = store.path or "", store.moved_to or ""
    birth = system.birth_time(old)
    if birth is None:
        return math.inf
    # A rename stamps the folder and its parent. Later changes do too, so the earliest is nearest.
    stamps = []
    with contextlib.suppress(OSError):
        while True:
            parent = os.path.dirname(old)
            stamps.append([os.stat(path).st_ctime_ns for path in (old, new, parent)])
            if os.path.basename(old) != os.path.basename(new) or parent == old:
                break
            old, new = parent, os.path.dirname(new)  # it may have moved with a folder above
    return max(birth, min(map(max, zip(*stamps, strict=True)), default=0))


def newcomers_notes(
    reader: Reader, lineage: Lineage, store: Store, notes: dict[str, State]
) -> list[str]:
    """Of a replaced store's notes, those that came with the other folder or after it."""
    since, last = replaced_at(store), math.inf
    for relink in lineage.into(store.id):
        if (source := reader.store(relink.store_id)) and source.moved_to == store.path:
            last = min(last, relink.through)  # its copies keep their old times
    events = reader.events(store.id)
    earlier = {e.file for e in events if (e.mtime_ns or 0) <= since and e.id <= last}
    brought = {e.file for e in events if e.id > last}
    return [
        file
        for file, note in notes.items()
        if file not in earlier and ((note.mtime_ns or 0) > since or file in brought)
    ]


def other_project_at(reader: Reader, lineage: Lineage, store: Store, folder: str) -> str | None:
    """Where the project is now that left its notes in the folder that `store` would be put in."""
    there = next(iter(reader.stores_in(folder)), None)
    if not there or not there.note_count or there.real_folder == store.real_folder:
        return None
    if lineage.last_between(store.id, there.id):
        return None  # the two have met before
    if there.reason == Reason.REPLACED:
        return there.moved_to
    if lineage.last_between(there.id, store.id):
        return None  # it is coming back
    left = [relink for relink in lineage.out_of(there.id) if relink.bond == Bond.MOVED]
    if not left or any(relink.id > left[-1].id for relink in lineage.into(there.id)):
        return None
    heir = reader.store(left[-1].heir_id or 0)
    live = heir and lineage.live(heir)
    place = live and (live.moved_to or live.path)
    return place if place != there.path else None


def moved_onto_another(reader: Reader, lineage: Lineage, store: Store) -> str | None:
    """The same, for the place that a store's workspace is known to have moved to."""
    if store.moved_to is None:
        return None
    folder = project_place(store.root, encode(store.moved_to)).folder
    return other_project_at(reader, lineage, store, folder)
