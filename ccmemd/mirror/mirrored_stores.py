"""Which stores other machines have too, so that deleting a note here deletes it there."""

from ..index.read import Reader
from ..projects.lineage import Lineage
from . import state as states


def mirrored_store_ids(reader: Reader) -> set[int]:
    """The stores that are paired, and those that will be once the mirror follows a relink."""
    if not states.exists():
        return set()
    lineage = Lineage(reader)
    folders = {pairing.folder for pairing in states.load().pairings.values()}
    paired = [store for folder in folders for store in reader.stores_in(folder)]
    return {store.id for store in (*paired, *map(lineage.live, paired))}
