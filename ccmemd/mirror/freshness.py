"""Whether a run by hand must scan first. A scan would be most of a run that has nothing to do."""

import contextlib
import os

from .. import config as configuration
from ..claude.files import list_folders
from ..index.read import Reader
from ..index.read.reader import NotReady
from ..refresh import opening
from ..text.times import elapsed
from .identity import checkout_stamp
from .local_store import LocalStore
from .state import MirrorState


def scan_if_needed(state: MirrorState, has_news: bool) -> None:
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
    for pairing in state.pairings.values():
        if not (store := stores.get(pairing.folder)):
            if os.path.isdir(pairing.folder):
                return True
        elif (
            not pairing.at_rest.startswith(LocalStore(pairing.folder).stamp)
            or pairing.checkout
            and checkout_stamp(pairing.workspace) not in ("", pairing.checkout)
            or store.path
            and store.exists != os.path.isdir(store.path)
        ):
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
