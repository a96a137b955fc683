"""Passing over the stores that a rescan finds exactly as it left them, which is nearly all.

This can only ever confirm EXISTING. Any difference at all sends a store through the full look.
"""

import os
from collections.abc import Sequence

from sqlalchemy import Connection

from ...claude.places import Place
from ...disk import system
from ...disk.digests import fingerprint
from ...disk.sighting import sight
from ...disk.view import Disk
from ..bulk import driver
from ..values import to_sql
from .listing import StoreLister
from .roots import Root

# Alive at its one witnessed path, with no other claim and nothing declared with `resolve`.
_PLAINLY_ALIVE = """
    SELECT s.folder, s.fingerprint, w.path, w.machine, w.mount_point, w.volume, w.instance,
        w.inode, w.birth_ns
    FROM stores s JOIN witnesses w ON w.store_id = s.id
    WHERE s.folder IN ({}) AND s.kind = 'project' AND s.reason = 'present'
        AND s.evidence = 'witnessed' AND s.declaration IS NULL AND s.concerns IS NULL
        AND w.path = s.path AND w.found_at IS NULL AND w.searched_at IS NULL
        AND NOT EXISTS (SELECT 1 FROM witnesses o WHERE o.store_id = s.id AND o.id != w.id)
        AND NOT EXISTS (SELECT 1 FROM recorded r WHERE r.name = s.name AND r.path != s.path)"""


def changed_among(connection: Connection, root: Root, places: Sequence[Place]) -> list[Place]:
    """The places that need the full look."""
    folders = tuple(to_sql(place.folder) for place in places)
    query = _PLAINLY_ALIVE.format(", ".join("?" * len(folders)))
    known = {row[0]: row[1:] for row in driver(connection).execute(query, folders)}
    disk = Disk()
    lister = StoreLister(connection, {root.path: root}, disk)
    machine = system.machine_id()

    def is_unchanged(place: Place) -> bool:
        listed, stored_path, *witness = known[place.folder]
        path = os.fsdecode(stored_path)
        seen = sight(disk, path)
        if seen.at != path or witness != [machine, *(seen.site or ()), str(seen.inode), seen.birth]:
            return False
        try:
            real, listing = lister.list_place(place)
        except OSError:
            return False
        return bool(listed == fingerprint((real, *listing)))

    return [place for place in places if place.folder not in known or not is_unchanged(place)]
