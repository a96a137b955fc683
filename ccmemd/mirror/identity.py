"""Telling a project from another that looks like it. Unlike an import, nobody sees a run's plan."""

import os
import re
from collections.abc import Collection

from ..bundles.format import Packed
from ..bundles.matching import Counterpart, same_place
from ..claude import repository
from ..claude.kinds import Kind
from ..disk import system
from ..disk.digests import digest_of
from ..locations import is_within
from ..text.display import short_path


def doubt_about(place: Packed, found: Counterpart) -> str:
    """Why the user must say that this workspace is the project. Empty if there is no need."""
    if not (workspace := found.workspace):
        return ""
    if place.agent and not is_within(os.path.realpath(found.folder), workspace):
        return f"a link leads its store out of {short_path(workspace)}"
    is_a_clone = bool(place.remote or place.root_commit) and os.path.exists(f"{workspace}/.git")
    if place.agent and not is_a_clone and not os.path.isdir(f"{workspace}/.claude"):
        return f"{short_path(workspace)} has no .claude folder yet"  # any folder could be named
    is_in_same_place = os.path.realpath(same_place(place) or "/") == workspace
    if not os.path.exists(f"{workspace}/.git"):
        outer = repository.workspace_of(workspace)
        if is_in_same_place and outer != workspace and not place.agent:
            return f"its folder here shares the store of {short_path(outer)}"
        return ""
    # Projects made from one template share a root commit, as forks do. A fork keeps its name.
    remote = repository.remote_of(workspace)
    if remote and place.remote and not is_in_same_place and _name(remote) != _name(place.remote):
        return f"{short_path(workspace)} has its first commit, but another remote"
    return ""


def checkout_stamp(workspace: str | None) -> str:
    """It changes when another clone takes the workspace's path. Empty if there is no clone."""
    try:
        git = f"{workspace}/.git"
        return f"{os.lstat(git).st_ino} {system.birth_time(git)}" if workspace else ""
    except OSError:
        return ""


def is_one_of(places: Collection[Packed], remote: str | None, root_commit: str | None) -> bool:
    """A project that has never had a git identity is known by its path alone."""
    signs = {sign for place in places for sign in (place.remote, place.root_commit) if sign}
    return not signs or remote in signs or root_commit in signs


def _name(remote: str) -> str:
    return os.path.basename(remote).lower()


def is_clone(place: Packed, others: Collection[Packed]) -> bool:
    return any(
        (place.agent, _identity(place)) == (other.agent, _identity(other)) for other in others
    )


def _identity(place: Packed) -> str:
    return place.remote or place.below_home or place.path or place.name


def new_key(place: Packed, in_use: Collection[str]) -> str:
    """Readable, and the same on two machines that add one project at the same moment."""
    identity = _identity(place)
    words = [os.path.basename(identity)] * (place.kind != Kind.AGENT_USER)
    words += ["agent", place.agent] if place.agent else []
    slug = re.sub(r"[^a-z0-9]+", "-", "-".join(words).lower()).strip("-")[:40] or "project"
    kind = place.kind if place.agent else ""
    key = first = f"{slug}-{digest_of(ascii((identity, kind)).encode())[:8]}"
    number = 1
    while key in in_use:
        key = f"{first}-{(number := number + 1)}"
    return key
