"""Whether a run by hand must scan first. A scan would be most of a run that has nothing to do."""

import contextlib
import os
from collections.abc import Iterator

from .. import config as configuration
from ..claude.files import list_folders
from ..disk.sighting import Presence, sight
from ..disk.view import Disk
from ..index.read import Reader, Store, workspaces
from ..index.read.reader import NotReady
from ..notes.mirror_outcome import WaitReason
from ..refresh import opening
from ..text.times import elapsed
from . import summarising
from .local_store import LocalStore
from .state import MirrorState, Pairing
from .workspace_check import stamp_of


def scan_if_needed(state: MirrorState, has_news: bool) -> dict[str, str]:
    """Scan if the repository has news, or if the disk differs from the index where it matters.

    If it need not, it returns by folder the stamp that each paired store was just seen to have.
    """
    try:
        with Reader() as reader:
            stores = {store.folder: store for store in reader.stores()}
            if not has_news and not _is_stale(reader, state, stores):
                listed = (one for one in state.exchanged.values() if one.folder in stores)
                return {one.folder: one.at_rest.partition(" ")[0] for one in listed}
    except NotReady:
        pass
    opening.rescan()
    return {}


def _is_stale(reader: Reader, state: MirrorState, stores: dict[str, Store]) -> bool:
    if state.chosen or elapsed(reader.scanned_at() or 0) > configuration.load().rescan_every:
        return True
    if any(one.reason == WaitReason.LEFT_NOTES for one in summarising.current(state).waiting):
        return True  # only the index can tell whose the notes in that store are by now
    if any(_has_changed(one, stores.get(one.folder)) for one in state.exchanged.values()):
        return True
    if any(_has_come_or_gone(store) for store in stores.values() if store.is_relinked):
        return True
    # A store may be paired in this run, which takes the index's word on whose notes it has.
    paired = {pairing.folder for pairing in state.exchanged.values()}
    disk = Disk()
    if any(
        _is_folder_gone_or_new(reader, one, disk)
        for one in stores.values()
        if one.folder not in paired
    ):
        return True
    if not state.sends_all:
        return False
    folders = (folder for root in reader.roots() for folder in _possible_stores(root.path))
    return any(folder not in stores and os.path.isdir(folder) for folder in folders)


def _possible_stores(root: str) -> Iterator[str]:
    """The folders in a root at which a project or a user-level agent would have its store."""
    with contextlib.suppress(OSError):
        for name in list_folders(f"{root}/projects"):
            yield f"{root}/projects/{name}/memory"
    with contextlib.suppress(OSError):
        for name in list_folders(f"{root}/agent-memory"):
            yield f"{root}/agent-memory/{name}"


def _has_changed(pairing: Pairing, store: Store | None) -> bool:
    if not store:
        return os.path.isdir(pairing.folder)
    if not pairing.at_rest.startswith(LocalStore(pairing.folder).stamp):
        return True
    if pairing.accepted and stamp_of(pairing.workspace) not in (None, pairing.accepted.stamp):
        return True
    return _has_come_or_gone(store)


def _is_folder_gone_or_new(reader: Reader, store: Store, disk: Disk) -> bool:
    """Whether the folder at a store's path has gone, or is one that no scan has seen there."""
    seen = workspaces.seen_at_path(reader, store.id, store.path)
    if not seen or not store.path:
        return False
    now = sight(disk, store.path)
    if now.presence is not Presence.LIVE:
        return store.exists and now.presence is Presence.MISSING
    return (seen[-1].inode, seen[-1].birth_ns) != (str(now.inode), now.birth)


def _has_come_or_gone(store: Store) -> bool:
    return bool(store.path) and store.exists != os.path.isdir(store.path or "")
