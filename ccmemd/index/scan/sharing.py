"""Whether a store may have come from another machine, where its workspace would then be."""

import contextlib
import os

from ...claude import repository
from ...disk import system
from ...disk.sync_tools import SyncTools
from ...disk.view import Disk
from .look import Look
from .roots import Root

_GIT_SECONDS = 2.0
_COARSEST_MTIME_NS = 2 * 10**9


class Sharing:
    """It remembers its answers, so make one for each look."""

    def __init__(self, disk: Disk, roots: list[Root]) -> None:
        self._roots = roots
        self._sync_tools = SyncTools(disk)
        self._tracked: dict[tuple[str, str], set[str] | None] = {}

    def sign(self, one: Look) -> str | None:
        """What ties a store, or a root that may record its sessions, to other machines."""
        roots = self._roots if one.root.remote else [one.root]
        if any(root.shared for root in roots):
            return _shared_through("a root in shared_roots")
        for folder in filter(None, [*(root.real_path for root in roots), one.real_folder]):
            tool = self._sync_tools.sharing(folder)
            if tool:
                return _shared_through(tool)
        # Past this point the store is on no mount that could hang.
        if one.real_folder and self._is_in_git(one.real_folder):
            return _shared_through("git")
        if one.real_folder and _is_a_copy(one.real_folder):
            return "its store was copied from elsewhere"
        return None

    def _is_in_git(self, folder: str) -> bool:
        """Whether a repository tracks a file of the store. If git is too slow to say, it may."""
        checkout = repository.checkout_of(folder)
        if checkout is None:
            return False
        # One call answers for all the stores of a root.
        projects = os.path.dirname(os.path.dirname(folder))
        scope = max(projects, checkout, key=len)
        if (checkout, scope) not in self._tracked:
            self._tracked[checkout, scope] = _tracked_folders(checkout, scope)
        tracked = self._tracked[checkout, scope]
        return tracked is None or folder in tracked


def _shared_through(tool: str) -> str:
    return f"other machines share its store through {tool}"


def _tracked_folders(checkout: str, scope: str) -> set[str] | None:
    """The folders below `scope` that hold a tracked file, or None if git takes too long."""
    listed = repository.run_git(
        checkout, ["ls-files", "-z", "--", f":(literal){scope}"], _GIT_SECONDS
    )
    if listed.is_late:
        return None
    files = filter(None, os.fsdecode(listed.printed).split("\0"))
    return {os.path.dirname(os.path.join(checkout, file)) for file in files}


def _is_a_copy(store: str) -> bool:
    """Whether a store's folder, or its project's, last changed before it was made here.

    Only a copy that keeps times does that, as by `rsync -a`, `tar` or a backup.
    """
    for folder in (store, os.path.dirname(store)):
        with contextlib.suppress(OSError):
            birth = system.birth_time(folder)
            if birth and birth > os.lstat(folder).st_mtime_ns + _COARSEST_MTIME_NS:
                return True
    return False
