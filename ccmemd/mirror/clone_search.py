"""Looking for clones of the projects that wait, without going through the home on every run."""

import contextlib
import os
import time

from ..bundles.matching import other_volumes, search_home
from ..bundles.project_places import ProjectPlace
from ..classify.search import is_in_trash, walk
from ..locations import home, is_within
from ..text.times import DAY, HOUR
from .state import LastSearch, MirrorState

QUICK_SECONDS = 0.1
_UNATTENDED_GAP = HOUR
_BY_HAND_GAP = DAY


def clones_of(places: list[ProjectPlace], state: MirrorState, *, is_unattended: bool) -> list[str]:
    """Folders that may be clones. The whole home is searched for a new project, and then seldom."""
    last = state.last_search
    now = time.time()
    wanted = {sign for place in places for sign in (place.remote, place.root_commit) if sign}
    gap = _UNATTENDED_GAP if is_unattended else _BY_HAND_GAP
    if wanted <= set(last.wanted) and 0 <= now - last.at < gap:
        return last.found + _nearby(state)
    state.last_search = LastSearch(now, sorted(wanted), search_home(places))
    return state.last_search.found


def _nearby(state: MirrorState) -> list[str]:
    """Checkouts near the top of the home or beside a project, if they are new since the search."""
    mount_points = other_volumes()
    parents = {os.path.dirname(one.workspace) for one in state.pairings.values() if one.workspace}
    beside = sorted(
        parent
        for parent in parents
        if is_within(parent, home()) and not any(is_within(parent, point) for point in mount_points)
    )
    deadline = time.monotonic() + QUICK_SECONDS
    found = []
    for path, names in walk([home(), *beside], mount_points):
        # Asking git takes a process, so only a checkout that has changed is worth it.
        if ".git" in names and not is_in_trash(path) and _has_changed(path, state.last_search.at):
            found.append(path)
        if time.monotonic() > deadline:
            break
    return found


def _has_changed(checkout: str, since: float) -> bool:
    with contextlib.suppress(OSError):
        return any(os.lstat(path).st_ctime >= since for path in (checkout, f"{checkout}/.git"))
    return False
