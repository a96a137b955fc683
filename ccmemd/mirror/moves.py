"""Keeping a pairing with its project's store through a relink, and through the undoing of one."""

import time

from ..index.read import Reader, Store
from ..index.read.journal import Bond
from ..index.read.relinks import past_relinks
from ..projects.lineage import Lineage
from .state import EarlierStore, Pairing


def heir_of(reader: Reader, lineage: Lineage, pairing: Pairing, store: Store) -> Store:
    """The store itself, unless it has been relinked."""
    heir = store
    for one in lineage.out_of(store.id):
        if one.bond == Bond.REPLACED and one.at > pairing.paired_at:
            heir = reader.store(one.heir_id or 0) or store
    return lineage.live(heir)


def move_to(pairing: Pairing, heir: Store) -> None:
    """A relink has copied the notes, so the state that both sides last had still holds."""
    pairing.earlier.append(EarlierStore(pairing.folder, pairing.root, pairing.base, pairing.commit))
    pairing.folder, pairing.root, pairing.paired_at = heir.folder, heir.root, time.time()
    pairing.base, pairing.has_moved = dict(pairing.base), True
    pairing.at_rest = pairing.checkout = ""


def was_move_undone(reader: Reader, lineage: Lineage, pairing: Pairing) -> bool:
    """An index from a backup may lack the relink, which is no sign that it was undone."""
    stores = reader.stores_in(pairing.earlier[-1].folder) if pairing.earlier else []
    heirs = {store.id for store in reader.stores_in(pairing.folder)} if stores else set()
    if not stores or any(lineage.last_between(stores[0].id, heir) for heir in heirs):
        return False
    return any(one.is_undone and one.store_id == stores[0].id for one in past_relinks(reader))


def move_back(pairing: Pairing) -> None:
    """The undo took the copies away. That deletes nothing from the project."""
    pairing.start_afresh()
    pairing.folder, pairing.root, pairing.base, pairing.commit = pairing.earlier.pop()
    pairing.checkout = ""
