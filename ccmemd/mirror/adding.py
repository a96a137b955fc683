"""`mirror add`: which stores are sent, and which waiting project a workspace is."""

import time
from typing import NamedTuple

from ..classify.verdict import Reason
from ..errors import Failure
from ..index.database import transaction
from ..index.read import Reader
from ..index.write.decisions import accept_newcomer
from ..notes.mirror_outcome import Listed, WaitReason
from ..projects import identity
from ..projects.exclusion import Exclusion
from ..projects.loaded import Destination
from ..projects.naming import find_destination, require_on_disk
from ..projects.project import Projects
from ..refresh import opening
from ..text.remedy import choices
from . import left_out, mirrored_stores, summarising, workspace_check
from . import state as states
from .clone import Clone
from .decisions import changing, wake_the_daemon
from .following_relinks import catch_up_between_runs
from .layout import Snapshot
from .state import MirrorState, Pairing
from .transport import shown_url


class Addition(NamedTuple):
    """What `mirror add` would do."""

    remote: str  # without credentials
    named: list[Destination]
    taken_by_all: list[Destination]
    note_counts: dict[str, int]  # by the store's folder
    everything: bool
    waiting: Listed | None  # the project that the named store is said to be
    joined: list[str]  # the keys of that store's own folders, which become part of the project's
    parted: list[Listed]  # the doubtful pairings that the named stores give up
    returning: list[str]  # the labels of the named stores that were removed
    staying_out: list[str]  # and of the removed ones that `--all` passes over


def plan_addition(names: list[str], here: str, *, everything: bool, key: str | None) -> Addition:
    """Work out what `mirror add` would do. `key` is the value of `--as`."""
    state = states.load()
    with opening.open_index(fresh=True) as reader:
        named = [find_destination(reader, name, here) for name in names]
        catch_up_between_runs(reader, state)
        in_use = mirrored_stores.taken_by_all(reader) if everything else []
        removed = left_out.removed_folders(reader, state)
        staying_out = [store.label for store in in_use if store.notes_folder in removed]
        in_use = [store for store in in_use if store.notes_folder not in removed]
        exclusion = Exclusion(reader)
        for target in named:
            if exclusion.has_destination(target.folder, target.workspace):
                raise Failure(f"{target.label} is excluded in the config, so it is not mirrored")
        projects = Projects(reader)
        stores = [*in_use, *(target.store for target in named if target.store)]
        note_counts = {store.folder: projects.notes_in(store) for store in stores}
    for target in named:
        _check_sendable(target, key)
    waiting = {one.key: one for one in summarising.current(state).waiting}
    if key and key not in waiting:
        raise Failure(f"no project waits under the name {key}", *choices(list(waiting)))
    paired = [other for target in named for other in state.keys_of(target.folder) if other != key]
    paused = [waiting[other] for other in paired if other in waiting]
    running = [other for other in paired if other not in waiting]
    return Addition(
        remote=shown_url(state.url),
        named=named,
        taken_by_all=[Destination.of(store) for store in in_use if store.note_count],
        note_counts=note_counts,
        everything=everything,
        waiting=waiting[key] if key else None,
        joined=_own_keys(state, running) if key else [],
        parted=[one for one in paused if one.reason == WaitReason.DOUBTFUL],
        returning=[one.label for one in named if not removed.isdisjoint(one.folders)],
        staying_out=sorted(set(staying_out) - {one.label for one in named}),
    )


def add(addition: Addition) -> None:
    """Record the choice. The next run acts on it."""
    with changing() as state:
        state.sends_all |= addition.everything
        with Reader() as reader:
            catch_up_between_runs(reader, state)
            for target in addition.named:
                left_out.put_back(reader, state, target, addition.waiting and addition.waiting.key)
        for one in addition.parted:
            if one.key in state.pairings:
                state.unpair(one.key)
        for target in addition.named:
            keys = state.keys_of(target.folder)
            if addition.waiting:
                _pair_by_hand(state, target, addition.waiting.key, addition.joined)
            elif keys:
                for key in keys:
                    state.pairings[key].is_sent = True
            elif target.folder not in state.chosen:
                state.chosen.append(target.folder)
    for target in addition.named if addition.waiting else ():
        if target.store and target.store.reason is Reason.PRESENT:
            # Notes that were left at its path are now sent as its own, so a relink must keep them.
            with transaction() as connection:
                accept_newcomer(connection, target.store.id)
    wake_the_daemon()


def _check_sendable(target: Destination, key: str | None) -> None:
    if target.store and not key:
        require_on_disk(target.store)
    if target.store and not target.store.kind.traits.is_portable:
        kind = target.store.kind
        raise Failure(f"{target.label} is a {kind} store, which cannot be mirrored alone")


def _own_keys(state: MirrorState, keys: list[str]) -> list[str]:
    """The keys that were made for the project in their workspace, and not paired by mistake."""
    if not keys or not state.fetched:
        return []
    own = []
    with states.locked(), Clone() as clone:
        snapshot = Snapshot(clone, state.fetched)
        for key in keys:
            places = snapshot.places(key)
            pairing = state.pairings[key]
            if not places or not pairing.accepted or pairing.is_named:
                continue
            if identity.compare(places[0].identity, pairing.accepted.identity).is_same:
                own.append(key)
    return own


def _pair_by_hand(state: MirrorState, target: Destination, key: str, joined: list[str]) -> None:
    """Pair a store with a key as for a first exchange, so that a wrong answer deletes nothing."""
    for other in state.keys_of(target.folder):
        if other in joined:
            state.pairings[other].is_leaving = True
        else:
            state.unpair(other)
    if key in state.pairings:
        state.unpair(key)
    name = target.store.name if target.store else target.folder.split("/")[-2]
    pairing = Pairing(
        target.folder,
        target.root,
        name,
        target.label,
        target.workspace,
        time.time(),
        is_sent=True,
        is_named=True,
        is_place_new=True,
    )
    workspace_check.accept(pairing, identity.of_folder)
    state.pairings[key] = pairing
    state.left_notes.pop(target.folder, None)
