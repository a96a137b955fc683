"""The projects that are not exchanged: those that `mirror remove` named, and the excluded ones.

Such a project keeps its pairing, which goes on following relinks, so that nothing pairs it anew.
A removal is remembered by the repository's key and by the store, since either can change.
"""

import math
import os
import time
from typing import NamedTuple

from ..errors import Failure
from ..index.read import Reader
from ..index.read.relinks import Bond
from ..projects.exclusion import Exclusion
from ..projects.lineage import Lineage
from ..projects.loaded import Destination
from ..projects.naming import find_destination
from ..refresh import opening
from . import state as states
from .decisions import changing
from .following_relinks import catch_up_between_runs
from .state import MirrorState, Standstill
from .transport import shown_url


class MirrorRemoval(NamedTuple):
    """What `mirror remove` would do."""

    remote: str  # without credentials
    named: list[Destination]
    unsettled: int  # held changes and open conflicts, which wait until it is added again


def plan_removal(names: list[str], here: str) -> MirrorRemoval:
    state = states.load()
    with opening.open_index(fresh=True) as reader:
        named = [find_destination(reader, name, here) for name in names]
        catch_up_between_runs(reader, state)
        lineage = Lineage(reader)
        # An earlier store's name means its project, which may be paired by either.
        named = [Destination.of(lineage.live(one.store)) if one.store else one for one in named]
    named = list({target.folder: target for target in named}.values())
    for target in named:
        if target.store and not target.store.kind.traits.is_portable:
            kind = target.store.kind
            raise Failure(f"{target.label} is a {kind} store, which is not mirrored by itself")
    pairings = [state.pairings[key] for one in named for key in state.keys_of(one.folder)]
    unsettled = sum(len(pairing.held) + len(pairing.conflicts) for pairing in pairings)
    return MirrorRemoval(shown_url(state.url), named, unsettled)


def remove(removal: MirrorRemoval) -> None:
    """Stop exchanging the stores, from this moment on."""
    with changing() as state, Reader() as reader:
        catch_up_between_runs(reader, state)
        for target in removal.named:
            state.removed_stores[target.folder] = time.time()
            state.chosen = [folder for folder in state.chosen if folder not in target.folders]
            for key in state.keys_of(target.folder):
                state.pairings[key].stand_still(Standstill.REMOVED)
                state.removed_keys = sorted({*state.removed_keys, key})


def put_back(reader: Reader, state: MirrorState, target: Destination, key: str | None) -> None:
    """End a store's removal. `key` is the project that it is about to be paired with, if any."""
    real = os.path.realpath(target.folder)
    heirs = _removed_folders(reader, state)
    keys = {key, *state.keys_of(target.folder)}
    for removed, folders in heirs.items():
        if real in folders:
            del state.removed_stores[removed]
    state.removed_keys = [one for one in state.removed_keys if one not in keys]
    for one in keys.intersection(state.pairings):
        state.pairings[one or ""].standstill = None


def removed_folders(reader: Reader, state: MirrorState) -> set[str]:
    """The real folders of the stores that are removed from the mirror."""
    return set().union(*_removed_folders(reader, state).values())


def mark_pairings(reader: Reader, state: MirrorState, exclusion: Exclusion) -> None:
    """Set each pairing's standstill, and carry a removal over to a new key or a new store."""
    removed = removed_folders(reader, state)
    for key in state.pairings.keys() & state.removed_keys:
        folder = state.pairings[key].folder
        if os.path.realpath(folder) not in removed:
            state.removed_stores[folder] = time.time()
            removed.add(os.path.realpath(folder))
    for key, pairing in state.pairings.items():
        if removed and os.path.realpath(pairing.folder) in removed:
            state.removed_keys = sorted({*state.removed_keys, key})
            pairing.stand_still(Standstill.REMOVED)
        elif exclusion.has_destination(pairing.folder, pairing.workspace):
            pairing.stand_still(Standstill.EXCLUDED)
        else:
            pairing.standstill = None


def _removed_folders(reader: Reader, state: MirrorState) -> dict[str, set[str]]:
    """By each store that was removed, the real folders that its project has had since."""
    if not state.removed_stores:
        return {}
    relinks = [one for one in Lineage(reader).relinks if one.bond != Bond.COPIED]
    found = {}
    for folder, since in state.removed_stores.items():
        entered_at = {store.id: since for store in reader.stores_in(folder)}
        if not entered_at:
            found[folder] = {os.path.realpath(folder)}
            continue
        for one in relinks:
            # Both halves of a swap have one time, and the second is the other project's.
            if one.heir_id and one.at > entered_at.get(one.store_id, math.inf):
                if one.bond == Bond.REPLACED:  # the old store is another project's now
                    del entered_at[one.store_id]
                entered_at[one.heir_id] = one.at
        found[folder] = {store.notes_folder for store in map(reader.store, entered_at) if store}
    return found
