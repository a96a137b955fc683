"""Looking for clones of the projects that wait, without going through the home on every run."""

import contextlib
import os
import time

from ..bundles.format import Packed
from ..bundles.matching import other_volumes, search_home
from ..classify.search import is_in_trash, walk
from ..claude import repository
from ..locations import home, is_within
from ..text.times import DAY, HOUR
from .state import LastSearch, MirrorState

QUICK_SECONDS = 0.1
_UNATTENDED_GAP, _BY_HAND_GAP = HOUR, DAY


def clones_of(places: list[Packed], state: MirrorState, *, is_unattended: bool) -> list[str]:
    """The whole search is made when a project begins to wait, and seldom after that."""
    last, now = state.last_search, time.time()
    wanted = {sign for place in places for sign in (place.remote, place.root_commit) if sign}
    gap = _UNATTENDED_GAP if is_unattended else _BY_HAND_GAP
    if wanted <= set(last.wanted) and 0 <= now - last.at < gap:
        return last.found + _nearby(wanted, state)
    state.last_search = LastSearch(now, sorted(wanted), search_home(places))
    return state.last_search.found


def _nearby(wanted: set[str], state: MirrorState) -> list[str]:
    """A new clone is most often near the top of the home, or beside another project."""
    fences = other_volumes()
    parents = {os.path.dirname(p.workspace) for p in state.pairings.values() if p.workspace}
    beside = sorted(
        parent
        for parent in parents
        if is_within(parent, home()) and not any(is_within(parent, fence) for fence in fences)
    )
    deadline, found = time.monotonic() + QUICK_SECONDS, []
    for path, names in walk([home(), *beside], fences):
        if ".git" in names and not is_in_trash(path):
            remote = repository.remote_of(path)
            # Asking for a root commit takes a process, so only a new checkout is worth it.
            if remote in wanted or _has_changed(f"{path}/.git", state.last_search.at):
                found.append(path)
        if time.monotonic() > deadline:
            break
    return found


def _has_changed(path: str, since: float) -> bool:
    with contextlib.suppress(OSError):
        return os.lstat(path).st_ctime >= since
    return False
