"""The living folders that an UNRESOLVED store's name could mean. Finding them takes no search."""

from ..classify.verdict import Reason
from ..disk.sighting import Presence, sight
from ..disk.view import Disk
from ..index.read import Store


def live_candidates(store: Store, disk: Disk) -> list[str]:
    """The folders that exist and could own an UNRESOLVED store, since they spell its name."""
    if store.is_orphaned or store.reason is Reason.OFFLINE:
        return []
    return [path for path in store.candidates if sight(disk, path).presence is Presence.LIVE]
