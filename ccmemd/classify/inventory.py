"""The `inventory` of project stores, by the strict rule. It uses no index and writes nothing."""

import os
import time
from typing import TypedDict

from ..claude.files import Listing, list_files, list_folders, storable
from ..config import Config
from ..disk.view import Disk
from ..errors import Failure
from ..locations import default_root
from .decode import Decoder, judge_by_name
from .verdict import Status, Verdict


class InventoryEntry(TypedDict):
    munged: str
    path: str | None
    orphaned: bool
    status: str
    unresolved: bool
    file_count: int
    total_size_bytes: int
    newest_mtime: str | None


def take(config: Config) -> list[InventoryEntry]:
    """An entry for each project store, as the disk has it now."""
    wanted = [os.path.join(root, "projects") for root in config.roots or [default_root()]]
    folders = [folder for folder in wanted if os.path.isdir(folder)]
    if not folders:
        raise Failure(
            f"no projects folder at {', '.join(wanted)}",
            "If Claude Code keeps its files elsewhere, set CLAUDE_CONFIG_DIR.",
        )
    decoder = Decoder(Disk())
    entries = []
    for folder in dict.fromkeys(map(os.path.realpath, folders)):
        for name in list_folders(folder):
            listing = list_files(f"{folder}/{name}/memory")
            if listing.files or listing.unreadable:
                entries.append(_entry(name, listing, judge_by_name(decoder, name)))
    return entries


def _entry(name: str, listing: Listing, verdict: Verdict) -> InventoryEntry:
    status = Status.UNRESOLVED if listing.unreadable else verdict.status
    newest = None
    if listing.files:
        mtime_ns = storable(max(mtime_ns for _, _, mtime_ns, _, _ in listing.files))
        newest = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(mtime_ns // 10**9))
    return InventoryEntry(
        munged=name,
        path=None if listing.unreadable else verdict.path,
        orphaned=status is Status.ORPHANED,
        status=status,
        unresolved=status is Status.UNRESOLVED,
        file_count=len(listing.files),
        total_size_bytes=sum(size for _, size, _, _, _ in listing.files),
        newest_mtime=newest,
    )
