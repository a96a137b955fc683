"""Making one folder of the repository out of two whose projects have become one.

The store here is exchanged with both until they hold the same notes. Then the one that is leaving
is removed, and a machine that used it finds the other as it would find a new project.
"""

import os
from collections import defaultdict
from collections.abc import Iterator

from ..bundles.project_places import ProjectPlace
from ..claude.files import LARGEST_KEPT
from ..index.read import Reader, Store
from ..projects import identity
from ..projects.lineage import Lineage
from . import layout
from .layout import Snapshot
from .local_store import LocalStore
from .sending import OutgoingCommit
from .state import MirrorState, Pairing, keep_other_text


def choose_survivors(state: MirrorState, snapshot: Snapshot) -> None:
    """Of the pairings that share a store, leave one that stays and mark the others as leaving."""
    for keys in _keys_by_store(state):
        keys.sort(key=lambda key: (key not in snapshot.trees, state.pairings[key].is_leaving, key))
        survivor = state.pairings[keys[0]]
        survivor.is_leaving = False
        survivor.is_sent = any(state.pairings[key].is_sent for key in keys)
        for key in keys[1:]:
            if key in snapshot.trees:
                state.pairings[key].is_leaving = True
                state.pairings[key].is_sent = survivor.is_sent
            else:
                survivor.joined = sorted({*survivor.joined, key, *state.pairings[key].joined})
                state.unpair(key)


def remove_finished(
    state: MirrorState, snapshot: Snapshot, outgoing: OutgoingCommit, paused: set[str]
) -> None:
    """Commit the removal of each leaving folder that holds the same notes as its survivor."""
    if not any(pairing.is_leaving for pairing in state.pairings.values()):
        return
    for keys in _keys_by_store(state):
        if len(keys) == 1 or paused.intersection(keys):
            continue
        key = next(key for key in keys if not state.pairings[key].is_leaving)
        leaving = next(key for key in keys if state.pairings[key].is_leaving)
        ours = snapshot.store(key)
        theirs = snapshot.store(leaving)
        if not (state.pairings[key].is_sent and ours.description and theirs.description):
            continue
        if ours.contents == theirs.contents:
            _hand_over_conflicts(snapshot, leaving, state.pairings[leaving], state.pairings[key])
            outgoing.describe(key, ours.description.with_places(theirs.description.places))
            outgoing.remove(leaving)


def mend_splits(reader: Reader, lineage: Lineage, state: MirrorState, snapshot: Snapshot) -> None:
    """Pair again with each folder that was dropped, and not joined, at a relink in release 1.1."""
    left = set(state.left)
    state.left = []
    if not left:
        return
    for pairing in list(state.pairings.values()):
        stores = reader.stores_in(pairing.folder)
        if not stores or not pairing.accepted:
            continue
        dropped = left - {earlier.folder for earlier in pairing.earlier}
        for old in lineage.earlier(stores[0]):
            if old.folder not in dropped:
                continue
            key = _dropped_key(reader, state, snapshot, old, pairing.accepted.identity)
            if key:
                state.pairings[key] = _beside(pairing, _last_shared(snapshot, key, old))
                pairing.is_leaving = True


def _keys_by_store(state: MirrorState) -> Iterator[list[str]]:
    """For each paired store, the keys that it is exchanged with."""
    groups: dict[str, list[str]] = defaultdict(list)
    for key, pairing in state.pairings.items():
        groups[os.path.realpath(pairing.folder)].append(key)
    yield from groups.values()


def _hand_over_conflicts(snapshot: Snapshot, key: str, leaving: Pairing, survivor: Pairing) -> None:
    """Keep the open conflicts of a folder that is about to be removed."""
    for name, conflict in leaving.conflicts.items():
        path = f"{snapshot.commit}:{layout.conflict_path(key, name)}"
        text = snapshot.clone.read(path, LARGEST_KEPT)
        if text is not None:
            keep_other_text(name, text)
        survivor.conflicts[name] = conflict
        survivor.unsent = sorted({*survivor.unsent, name})
        survivor.at_rest = ""


def _dropped_key(
    reader: Reader, state: MirrorState, snapshot: Snapshot, old: Store, now: identity.Identity
) -> str | None:
    """The one unpaired folder of the repository that has been exchanged with an earlier store."""
    before = identity.remembered(old.workspace, reader.claims(old.id))
    if identity.git_disagrees(before, now):
        return None

    def is_its(place: ProjectPlace) -> bool:
        return place.kind == old.kind and identity.compare(place.identity, before).is_same

    places = {key: snapshot.places(key) for key in snapshot.trees.keys() - state.pairings.keys()}
    keys = [key for key, known in places.items() if any(map(is_its, known))]
    if len(keys) > 1:
        keys = [key for key in keys if any(place.name == old.name for place in places[key])]
    return keys[0] if len(keys) == 1 else None


def _last_shared(snapshot: Snapshot, key: str, old: Store) -> dict[str, str]:
    """The notes of an earlier store that a folder of the repository has had too."""
    versions = snapshot.clone.versions(snapshot.commit or "", layout.notes_path(key))
    blobs = LocalStore(old.folder).contents.blobs
    return {file: blob for file, blob in blobs.items() if blob in versions.get(file, ())}


def _beside(pairing: Pairing, base: dict[str, str]) -> Pairing:
    """A second pairing of the same store."""
    return Pairing(
        pairing.folder,
        pairing.root,
        pairing.name,
        pairing.label,
        pairing.workspace,
        pairing.paired_at,
        accepted=pairing.accepted,
        is_place_new=True,
        base=base,
    )
