"""A live look by the strict rule. It uses no index and writes nothing."""

import os
import time
from typing import TypedDict

from ..claude.files import list_files, list_folders, storable
from ..config import Config
from ..disk.view import Disk
from ..errors import Failure
from ..locations import default_root
from .decode import Decoder, judge_by_name
from .verdict import Status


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
            files, unreadable = list_files(f"{folder}/{name}/memory")
            if not files and not unreadable:
                continue
            verdict = judge_by_name(decoder, name)
            status = Status.UNRESOLVED if unreadable else verdict.status
            newest = time.localtime(storable(max([file[2] for file in files], default=0)) // 10**9)
            entries.append(
                InventoryEntry(
                    munged=name,
                    path=None if unreadable else verdict.path,
                    orphaned=status is Status.ORPHANED,
                    status=status,
                    unresolved=status is Status.UNRESOLVED,
                    file_count=len(files),
                    total_size_bytes=sum([file[1] for file in files]),
                    newest_mtime=time.strftime("%Y-%m-%d %H:%M:%S", newest) if files else None,
                )
            )
    return entries
