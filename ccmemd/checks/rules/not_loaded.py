"""Stores whose workspace lives, but where Claude Code now uses another."""

import os
from collections.abc import Iterator

from ...classify.decode import Decoder
from ...classify.verdict import Reason
from ...claude.names import LONGEST_PLAIN_NAME, encode, flatten
from ...claude.places import Kind
from ...claude.repository import workspace_of
from ...claude.settings import is_partly_ignored
from ...locations import is_within
from ...text.display import shell_word, short_path
from ..findings import Problem, Scope, Severity, check
from ..surroundings import Seat, Surroundings


@check("not-loaded", Severity.WARNING, Scope.PLACE)
def not_loaded(seat: Seat, around: Surroundings) -> Iterator[Problem]:
    if seat.kind not in (Kind.PROJECT, Kind.CUSTOM):
        return
    if seat.reason == Reason.UNSUPPORTED_NAME:
        workspace = _spelled_the_old_way(seat, around)
    else:
        workspace = seat.path if seat.reason == Reason.PRESENT else None
    if not workspace or not (used := around.folder_used(seat.root, workspace)):
        return
    if used == seat.real_folder or used == f"{seat.root}/projects/{seat.name}/memory":
        return
    store = around.store(seat)
    if (
        around.resolve(used) in (None, seat.real_folder)
        or store.relinked_to
        or not store.note_count
    ):
        return
    if seat.kind == Kind.CUSTOM and around.ask(workspace, is_partly_ignored, seat.root, workspace):
        return  # the setting needs mending, which is a finding of its own; the notes should stay
    cause = _cause(seat, around, workspace, used)
    message = f"Claude Code no longer loads these notes in {short_path(workspace)}: {cause}."
    yield Problem(message, f"ccmemd relink {store.argument} --to {shell_word(workspace)}")


def _cause(seat: Seat, around: Surroundings, workspace: str, used: str) -> str:
    repository = around.ask(workspace, workspace_of, workspace) or workspace
    if used != f"{seat.root}/projects/{encode(repository)}/memory":
        return f"autoMemoryDirectory names {short_path(used)}"
    if seat.kind == Kind.CUSTOM:
        return "its settings no longer name this folder"
    if repository != workspace:
        return f"it uses the store of the repository {short_path(repository)}"
    return "this is an older spelling of the store's name"


def _spelled_the_old_way(seat: Seat, around: Surroundings) -> str | None:
    """The one live workspace for a name that kept `_` and `.`, or that ends in another hash."""
    name = seat.name
    if len(name) > LONGEST_PLAIN_NAME:
        start = name[:LONGEST_PLAIN_NAME]
        query = "SELECT DISTINCT path FROM recorded WHERE name > ? AND name < ? ORDER BY path"
        paths = [path for (path,) in around.reader.rows(query, f"{start}-", f"{start}.")]
        # Folders inside the workspace begin with the same 200 characters.
        paths = paths[:1] if all(is_within(path, paths[0]) for path in paths) else paths
    elif name.startswith("-") and flatten(name) != name:
        live = Decoder(around.disk, trust_home_devices=True).decode(flatten(name)).live
        paths = [p for p in live if all(a in ("-", b) for a, b in zip(name, p, strict=False))]
    else:
        return None
    return paths[0] if len(paths) == 1 and around.ask(paths[0], os.path.isdir, paths[0]) else None
