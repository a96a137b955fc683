"""Stores whose workspace lives, but where Claude Code now uses another."""

import os
from collections.abc import Iterator

from ...classify.decode import Decoder
from ...classify.verdict import Reason
from ...claude.names import LONGEST_PLAIN_NAME, encode, flatten
from ...claude.repository import workspace_of
from ...claude.settings import is_partly_ignored
from ...index.read.checkups import StoreLocation
from ...index.read.workspaces import recorded_with_prefix
from ...locations import is_within
from ...text.display import short_path
from ...text.remedy import Remedy
from ..findings import Aspect, Problem, Severity, check
from ..lookups import Lookups


@check("not-loaded", Severity.WARNING, Aspect.PLACE)
def not_loaded(place: StoreLocation, lookups: Lookups) -> Iterator[Problem]:
    if not place.kind.traits.is_default_or_custom:
        return
    if place.reason == Reason.UNSUPPORTED_NAME:
        workspace = _spelled_the_old_way(place, lookups)
    else:
        workspace = place.path if place.reason == Reason.PRESENT else None
    used = lookups.loaded_folders.of(place.root, workspace) if workspace else None
    if not workspace or not used:
        return
    if used == place.real_folder or used == f"{place.root}/projects/{place.name}/memory":
        return
    if lookups.resolve(used) in (None, place.real_folder):
        return
    store = lookups.reader.store(place.id)
    if not store or store.is_relinked or not store.note_count or store.serves_another_path:
        return
    is_custom = place.kind.traits.is_placed_by_a_setting
    if is_custom and lookups.ask(workspace, is_partly_ignored, place.root, workspace):
        return  # the setting needs mending, which is a finding of its own; the notes should stay
    cause = _cause(place, lookups, workspace, used)
    message = f"Claude Code no longer loads these notes in {short_path(workspace)}: {cause}."
    yield Problem(message, Remedy.run("relink", store.selector, "--to", workspace))


def _cause(place: StoreLocation, lookups: Lookups, workspace: str, used: str) -> str:
    repository = lookups.ask(workspace, workspace_of, workspace) or workspace
    if used != f"{place.root}/projects/{encode(repository)}/memory":
        return f"autoMemoryDirectory names {short_path(used)}"
    if place.kind.traits.is_placed_by_a_setting:
        return "its settings no longer name this folder"
    if repository != workspace:
        return f"it uses the store of the repository {short_path(repository)}"
    return "this is an older spelling of the store's name"


def _spelled_the_old_way(place: StoreLocation, lookups: Lookups) -> str | None:
    """The one live workspace for a name that kept `_` and `.`, or that ends in another hash."""
    name = place.name
    if len(name) > LONGEST_PLAIN_NAME:
        paths = recorded_with_prefix(lookups.reader, name[:LONGEST_PLAIN_NAME])
        # Folders inside the workspace begin with the same 200 characters.
        paths = paths[:1] if all(is_within(path, paths[0]) for path in paths) else paths
    elif name.startswith("-") and flatten(name) != name:
        live = Decoder(lookups.disk, trust_home_devices=True).decode(flatten(name)).live
        paths = [path for path in live if _keeps_the_punctuation_of(name, path)]
    else:
        return None
    return paths[0] if len(paths) == 1 and lookups.ask(paths[0], os.path.isdir, paths[0]) else None


def _keeps_the_punctuation_of(name: str, path: str) -> bool:
    return all(spelled in ("-", real) for spelled, real in zip(name, path, strict=False))
