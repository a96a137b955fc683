"""Recording the user's word on a store that the disk cannot settle."""

import os
from collections.abc import Sequence

from ..classify.facts import Declaration
from ..classify.verdict import Reason, Status
from ..claude.settings import memory_folder
from ..errors import Failure
from ..index.database import transaction
from ..index.read import Reader, Store
from ..index.read.workspaces import assertion_about
from ..index.write import decisions
from ..projects.lineage import Lineage
from ..projects.occupancy import occupancy_of
from ..refresh import opening
from ..text.display import short_path
from ..text.remedy import Advice, Remedy


def is_user_asserted(reader: Reader, store: Store) -> bool:
    """Whether the user's word on a store is on record, or once placed its workspace."""
    assertion = assertion_about(reader, store.id)
    return assertion.stands or assertion.path is not None


def accepts_newcomer(reader: Reader, store: Store, path: str | None) -> bool:
    """Whether `path` gives the store to the folder that has replaced its workspace."""
    if not path or not store.exists or os.path.realpath(path) != store.path:
        return False
    occupancy = occupancy_of(reader, Lineage(reader), store)
    return store.reason == Reason.REPLACED or occupancy.has_deleted_project


def resolve_all(reader: Reader, stores: Sequence[Store], path: str | None) -> list[Store]:
    """Resolve several stores, and return them anew. If one is refused, nothing is recorded."""
    for store in stores:
        if not accepts_newcomer(reader, store, path):
            _declaration_for(reader, store, path)
    return [resolve(reader, store, path) for store in stores]


def resolve(reader: Reader, store: Store, path: str | None) -> Store:
    """Record that the workspace is at `path`, or without one is gone, and return the store anew."""
    if accepts_newcomer(reader, store, path):
        with transaction() as connection:
            decisions.accept_newcomer(connection, store.id)
        return _judged_again(store)
    declaration = _declaration_for(reader, store, path)
    with transaction() as connection:
        decisions.declare(connection, store.id, declaration)
    after = _judged_again(store)
    with Reader() as fresh:
        if not assertion_about(fresh, store.id).stands:
            raise Failure("the disk contradicts that, so it was not recorded", outcome(after))
    return after


def clear(reader: Reader, store: Store) -> str:
    """Take back what the user said of a store, and return the outcome in words."""
    if not is_user_asserted(reader, store):
        return f"Nothing was on record for {store.label}"
    with transaction() as connection:
        decisions.declare(connection, store.id, None)
    return outcome(_judged_again(store))


def outcome(store: Store) -> str:
    """A store's verdict as a sentence."""
    detail = f": {store.detail}" if store.status is Status.UNRESOLVED and store.detail else ""
    return f"{store.label} is now {store.status} ({store.reason}{detail})"


def consequence(store: Store) -> Advice:
    """What follows from the word that was just given."""
    if store.reason is Reason.OFFLINE:
        return "It stays so while its drive is away, but it no longer asks for your attention."
    if store.status is Status.UNRESOLVED:
        return "Your word is on record, and will count once that has passed."
    if store.is_orphaned or not store.path:
        return (
            "That holds unless the workspace reappears or the store is used again. `ccmemd "
            "cleanup` lists the store once it has been orphaned for long enough."
        )
    holds = "That holds while the folder is there."
    loaded = os.path.realpath(memory_folder(store.root, store.path))
    if not store.kind.traits.is_default or loaded == store.real_folder:
        return holds
    other = f"{holds} Sessions in {short_path(store.path)} load another store. To copy the notes"
    return Remedy(other, ("relink", store.name, "--to", store.path))


def _judged_again(store: Store) -> Store:
    opening.rescan()
    with Reader() as reader:
        return reader.store(store.id) or store


def _declaration_for(reader: Reader, store: Store, path: str | None) -> Declaration:
    """What to record for a store. It raises if the word cannot be taken."""
    if store.status != Status.UNRESOLVED and not is_user_asserted(reader, store):
        remedy = Remedy("To see what can be done about it", ("show", store.selector))
        raise Failure(f"{store.label} is {store.status}, so there is nothing to resolve", remedy)
    if not assertion_about(reader, store.id).is_possible:
        raise Failure(f"{store.label} belongs to no workspace, so there is nothing to resolve")
    if path is None:
        if store.candidates and all(map(_is_a_workspace, store.candidates)):
            raise Failure(
                f"the workspace is not gone: {short_path(store.candidates[0])} exists",
                "Say which folder the store belongs to with --at PATH.",
            )
        return Declaration(None, gone=True)
    # A candidate on an absent drive may be named, and asking the disk about it could hang.
    if path not in store.candidates or store.reason != Reason.OFFLINE:
        path = os.path.realpath(path)
        if not os.path.isdir(path):
            advice = "If the workspace no longer exists, say so with --gone."
            raise Failure(f"{short_path(path)} is not a folder", advice)
    return Declaration(path, gone=False)


def _is_a_workspace(path: str) -> bool:
    return os.path.isdir(path) and os.path.realpath(path) == path
