"""Stores that more than one workspace loads."""

import os
from collections.abc import Iterator

from ...classify.verdict import Reason
from ...claude.repository import workspace_of
from ...index.read.checkups import StoreLocation, locations
from ...text.display import short_path
from ...text.remedy import Remedy
from ..findings import Aspect, Problem, Severity, check
from ..lookups import Lookups


@check("shared-store", Severity.WARNING, Aspect.PLACE)
def shared_store(place: StoreLocation, lookups: Lookups) -> Iterator[Problem]:
    is_linked = place.id in lookups.linked_folders
    is_shared = is_linked or place.reason == Reason.COLLISION
    if not is_shared or place.kind.traits.subfolder:
        return
    sharers = locations(lookups.reader, place.real_folder) if is_linked else [place]
    users = sorted({user for sharer in sharers for user in _users(sharer, lookups)})
    if len(users) < 2:
        return
    # The root stands for its own settings, which apply wherever a session starts.
    root = lookups.resolve(place.root)
    users.sort(key=lambda user: user == root)
    *others, last = ("every other workspace" if one == root else short_path(one) for one in users)
    message = f"{', '.join(others)} and {last} use this store, so each sees the other's notes."
    store = lookups.reader.store(place.id)
    if store and store.sharers:
        yield Problem(message, Remedy.run("relink", store.selector, "--separate"))
    else:
        remedy = "Give one of them its own autoMemoryDirectory, in .claude/settings.local.json."
        yield Problem(message, remedy)


def _users(place: StoreLocation, lookups: Lookups) -> Iterator[str]:
    """The workspaces that still use it: a folder or a setting may have gone since the scan."""
    store = lookups.reader.store(place.id) if place.reason == Reason.COLLISION else None
    for path in store.candidates if store else filter(None, [place.path]):
        if not lookups.ask(path, os.path.isdir, path):
            continue
        if place.kind.traits.is_default_or_custom:
            used = lookups.loaded_folders.of(place.root, path)
            if used is None or lookups.resolve(used) != place.real_folder:
                continue
        yield lookups.ask(path, workspace_of, path) or path
