"""Whether a run by hand must scan first. A scan would be most of a run that has nothing to do."""

import contextlib
import os

from .. import config as configuration
from ..claude.files import list_folders
from ..index.read import Reader, Store
from ..index.read.reader import NotReady
from ..refresh import opening
from ..text.times import elapsed
from .local_store import LocalStore
from .state import MirrorState, Pairing
from .workspace_check import stamp_of


def scan_if_needed(state: MirrorState, has_news: bool) -> None:
    """Scan if the repository has news, or if the disk differs from the index where it matters."""
    try:
        with Reader() as reader:
            is_stale = has_news or _is_stale(reader, state)
    except NotReady:
        is_stale = True
    if is_stale:
        opening.rescan()


def _is_stale(reader: Reader, state: MirrorState) -> bool:
    if state.chosen or elapsed(reader.scanned_at() or 0) > configuration.load().rescan_every:
        return True
    stores = {store.folder: store for store in reader.stores()}
    if any(_has_changed(one, stores.get(one.folder)) for one in state.pairings.values()):
        return True
    if any(_has_come_or_gone(store) for store in stores.values() if store.is_relinked):
        return True
    for root in reader.roots() if state.sends_all else ():
        for parent, ending in (
            (f"{root.path}/projects", "/memory"),
            (f"{root.path}/agent-memory", ""),
        ):
            with contextlib.suppress(OSError):
                folders = (f"{parent}/{name}{ending}" for name in list_folders(parent))
                if any(folder not in stores and os.path.isdir(folder) for folder in folders):
                    return True
    return False


def _has_changed(pairing: Pairing, store: Store | None) -> bool:
    if not store:
        return os.path.isdir(pairing.folder)
    if not pairing.at_rest.startswith(LocalStore(pairing.folder).stamp):
        return True
    if pairing.accepted and stamp_of(pairing.workspace) not in (None, pairing.accepted.stamp):
        return True
    return _has_come_or_gone(store)


def _has_come_or_gone(store: Store) -> bool:
    return bool(store.path) and store.exists != os.path.isdir(store.path or "")
