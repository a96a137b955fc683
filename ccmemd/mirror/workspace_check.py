"""Whether the folder at a paired workspace's path is still the project that was paired."""

import os
from collections.abc import Callable, Sequence

from ..bundles.project_places import Identify, ProjectPlace
from ..disk import system
from ..index.read.workspaces import Sighted
from ..projects import identity
from ..projects.identity import Identity, Kinship, Sameness
from .state import Accepted, Pairing, WorkspaceStamp

_UNCHANGED = Sameness(Kinship.SAME, "it is the folder that was paired")


def stamp_of(workspace: str | None) -> WorkspaceStamp | None:
    """What changes when a folder, its clone or its remote is replaced. None if it is not there."""
    folder = _mark_of(workspace) if workspace else ""
    if not folder:
        return None
    try:
        config = os.lstat(f"{workspace}/.git/config").st_ctime_ns
    except OSError:
        config = 0
    return WorkspaceStamp(folder, _mark_of(f"{workspace}/.git"), config)


def accept(pairing: Pairing, identify: Identify) -> None:
    """Take whatever is at the workspace's path now for the project."""
    stamp = stamp_of(pairing.workspace)
    pairing.accepted = Accepted(stamp, identify(pairing.workspace or "")) if stamp else None


def check(
    pairing: Pairing, places: Callable[[], Sequence[ProjectPlace]], identify: Identify
) -> Sameness:
    """Compare the workspace with the project, and remember it if it is the same.

    `places` reads where the repository knows the project to be. Git is asked only after a change.
    """
    stamp = stamp_of(pairing.workspace)
    accepted = pairing.accepted
    if not stamp or (accepted and accepted.stamp == stamp and not _is_empty(accepted.identity)):
        return _UNCHANGED
    found = identify(pairing.workspace or "")
    known = [place.identity for place in places()]
    if accepted:
        comparison = _compare_with_accepted(accepted, stamp, found, known)
    else:
        comparison = _compare_with_repository(pairing, found, known)
    if not comparison.is_same:
        return comparison
    if accepted and _is_one_clone(accepted.stamp, stamp):
        # A remote that was taken away must still be there to compare the next one with.
        found = found._replace(
            remote=found.remote or accepted.identity.remote,
            root_commit=found.root_commit or accepted.identity.root_commit,
        )
    if not accepted or accepted.identity != found:
        pairing.describe_again()
    pairing.accepted = Accepted(stamp, found)
    return comparison


def has_served_a_stranger(pairing: Pairing, seen: Sequence[Sighted]) -> bool:
    """Whether the last folder that was seen at the workspace's path is another project."""
    accepted = pairing.accepted
    if not accepted or not seen:
        return False
    last = seen[-1]
    if accepted.stamp.folder == _mark(last.inode, last.birth_ns):
        return False
    return identity.git_disagrees(accepted.identity, identity.remembered(pairing.workspace, [last]))


def is_same_clone(pairing: Pairing, workspace: str | None) -> bool:
    """Whether a workspace holds the very `.git` that was paired."""
    stamp = stamp_of(workspace)
    return bool(stamp and pairing.accepted and _is_one_clone(pairing.accepted.stamp, stamp))


def _compare_with_accepted(
    accepted: Accepted, stamp: WorkspaceStamp, found: Identity, known: list[Identity]
) -> Sameness:
    """Compare a workspace that has changed with what it was, and with the project's places."""
    before = accepted.identity
    closest = identity.closest(found, [before, *(one for one in known if one.uses_git)])
    if closest.is_same:
        return closest
    is_one_clone = _is_one_clone(accepted.stamp, stamp)
    is_one_folder = accepted.stamp.folder == stamp.folder
    # A clone's first commit may be rewritten. A new remote may make a starter another project.
    if is_one_clone and not identity.git_disagrees(before._replace(root_commit=None), found):
        return _UNCHANGED
    if is_one_folder and not before.uses_git:
        return _UNCHANGED
    if is_one_clone or is_one_folder:
        return Sameness(Kinship.DOUBTFUL, closest.reason)
    return closest


def _compare_with_repository(pairing: Pairing, found: Identity, known: list[Identity]) -> Sameness:
    """Compare a workspace of which there is no record. The answer is doubtful at worst."""
    closest = identity.closest(found, known)
    if closest.is_same or not known:
        return _UNCHANGED
    born_at = (system.birth_time(pairing.workspace or "") or 0) / 1e9
    if born_at <= pairing.paired_at and not any(one.uses_git for one in known):
        return _UNCHANGED  # it has gained git since
    return Sameness(Kinship.DOUBTFUL, closest.reason)


def _is_one_clone(before: WorkspaceStamp, now: WorkspaceStamp) -> bool:
    return bool(now.git) and now.git == before.git


def _is_empty(known: Identity) -> bool:
    """Whether it is a repository with no remote or commit. Its first commit changes no stamp."""
    return known.has_git and not (known.remote or known.root_commit)


def _mark_of(path: str) -> str:
    try:
        return _mark(str(os.lstat(path).st_ino), system.birth_time(path))
    except OSError:
        return ""


def _mark(inode: str, birth_ns: int | None) -> str:
    return f"{inode} {birth_ns}"
