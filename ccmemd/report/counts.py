"""How many stores there are of each status, which `scan` and `status` both begin with."""

from collections.abc import Sequence

from ..classify.verdict import Status
from ..index.read import Store
from ..projects.lineage import Lineage
from ..refresh import daemon_state
from ..text.times import iso

COUNTED = (Status.EXISTING, Status.ORPHANED, Status.UNRESOLVED)


def settled_among(lineage: Lineage, stores: Sequence[Store]) -> set[int]:
    return {store.id for store in stores if store.relinked_to and lineage.is_settled(store)}


def head(scanned_at: float | None, stores: Sequence[Store], settled: set[int]) -> dict[str, object]:
    state, statuses = daemon_state.read(), [store.status for store in stores]
    running = {"running": bool(state), "watching": bool(state and state.watching)}
    return {
        "daemon": running | {"pid": state and state.pid},
        "scanned_at": iso(scanned_at),
        "counts": {"stores": len(stores)}
        | {s.lower(): statuses.count(s) for s in COUNTED}
        | {"relinked": len(settled)},
    }
