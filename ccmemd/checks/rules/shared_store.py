"""Stores that more than one workspace loads."""

import os
from collections.abc import Iterator

from ...classify.verdict import Reason
from ...claude.places import Kind
from ...claude.repository import workspace_of
from ...text.display import short_path
from ..findings import Problem, Scope, Severity, check
from ..surroundings import Seat, Surroundings, seats


@check("shared-store", Severity.WARNING, Scope.PLACE)
def shared_store(seat: Seat, around: Surroundings) -> Iterator[Problem]:
    is_linked = seat.real_folder in around.linked_folders
    if seat.reason != Reason.COLLISION and not is_linked or seat.kind == Kind.TEAM:
        return
    sharers = seats(around.reader, "real_folder = ?", seat.real_folder) if is_linked else [seat]
    users = sorted({user for sharer in sharers for user in _users(sharer, around)})
    if len(users) < 2:
        return
    # The root stands for its own settings, which apply wherever a session starts.
    root = around.resolve(seat.root)
    users.sort(key=lambda user: user == root)
    *others, last = ("every other workspace" if u == root else short_path(u) for u in users)
    message = f"{', '.join(others)} and {last} use this store, so each sees the other's notes."
    remedy = "Give one of them its own autoMemoryDirectory, in .claude/settings.local.json."
    yield Problem(message, remedy)


def _users(seat: Seat, around: Surroundings) -> Iterator[str]:
    """Evidence outlives a folder or a setting, so each claim is held against the disk."""
    claims = (
        around.candidates(seat) if seat.reason == Reason.COLLISION else filter(None, [seat.path])
    )
    for path in claims:
        if not around.ask(path, os.path.isdir, path):
            continue
        if seat.kind in (Kind.PROJECT, Kind.CUSTOM):
            used = around.folder_used(seat.root, path)
            if used is None or around.resolve(used) != seat.real_folder:
                continue
        yield around.ask(path, workspace_of, path) or path
