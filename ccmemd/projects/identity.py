"""Whether two workspaces are the same project: same, different or doubtful, with the reason.

Nothing may be merged, sent or offered as a ready command unless the answer is SAME. This module
knows nothing of the index, so that `classify/` can ask it too.
"""

import os
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple, Protocol

from ..claude import repository
from ..locations import home, is_within


class Kinship(StrEnum):
    SAME = "same"
    DOUBTFUL = "doubtful"
    DIFFERENT = "different"


class Sameness(NamedTuple):
    answer: Kinship
    reason: str  # a clause about the two, such as "they have the same git remote"

    @property
    def is_same(self) -> bool:
        return self.answer is Kinship.SAME


class Identity(NamedTuple):
    """What a project is known by, on this machine or on another."""

    path: str | None
    below_home: str | None  # the path from its own machine's home folder
    remote: str | None = None  # as `host/path`
    root_commit: str | None = None
    has_git: bool = False  # which it can have with neither a remote nor a commit
    root: str | None = None  # Claude Code's; None leaves the root out of the comparison

    @property
    def uses_git(self) -> bool:
        return bool(self.has_git or self.remote or self.root_commit)


class Seen(Protocol):
    """What the index remembers of a workspace's repository: a claim, or a witness."""

    @property
    def remote(self) -> str | None: ...

    @property
    def root_commit(self) -> str | None: ...


def of_folder(path: str, root: str | None = None) -> Identity:
    """The identity of a folder as it is now. It runs git, so the mount must not be hanging."""
    remote, root_commit = repository.identify(path)
    has_git = os.path.exists(os.path.join(path, ".git"))
    return Identity(path, below_home(path), remote, root_commit, has_git, root)


def remembered(path: str | None, seen: Iterable[Seen], root: str | None = None) -> Identity:
    """The identity of a workspace as it was last seen, given `reader.claims(store.id)`."""
    for one in seen:
        if one.remote or one.root_commit:
            return Identity(path, below_home(path), one.remote, one.root_commit, True, root)
    return Identity(path, below_home(path), root=root)


def below_home(path: str | None) -> str | None:
    """The path from the home folder, or None for one outside it."""
    return os.path.relpath(path, home()) if path and is_within(path, home()) else None


def compare(one: Identity, other: Identity) -> Sameness:
    """Say whether two identities are one project's. Their order does not matter."""
    if one.root and other.root and one.root != other.root:
        return Sameness(Kinship.DIFFERENT, "they belong to different roots")
    if one.remote and other.remote:
        return _compare_remotes(one, other)
    if one.root_commit and other.root_commit:
        return _compare_first_commits(one, other)
    if one.uses_git and other.uses_git:
        return Sameness(Kinship.DOUBTFUL, "one of the two repositories has no commit yet")
    if one.uses_git or other.uses_git:
        return Sameness(Kinship.DOUBTFUL, "only one of the two is a git repository")
    if is_in_same_place(one, other):
        return Sameness(Kinship.SAME, "they have the same path, and neither has git")
    return Sameness(Kinship.DIFFERENT, "they have different paths, and neither has git")


def closest(one: Identity, others: Iterable[Identity]) -> Sameness:
    """The best answer for a project that has been known by several identities."""
    ranking = list(Kinship)
    return min(
        (compare(one, other) for other in others),
        key=lambda comparison: ranking.index(comparison.answer),
        default=Sameness(Kinship.DOUBTFUL, "nothing is known of one of the two"),
    )


def git_disagrees(one: Identity, other: Identity) -> bool:
    """Whether the remotes, or else the first commits, speak against their being one project.

    It is the veto for a caller with evidence of its own, such as files that are alike. A fork
    and two projects from one starter commit are vetoed. A folder without git never is.
    """
    if one.remote and other.remote:
        if _path(one.remote) != _path(other.remote):
            return True
        if _host(one.remote) == _host(other.remote):
            return False
    return _have_different_first_commits(one, other)


def git_has_something_in_common(one: Identity, other: Identity) -> bool:
    """Whether they share a remote's path or a first commit, which makes one a lead to the other."""
    if one.remote and other.remote and _path(one.remote) == _path(other.remote):
        return True
    return _have_one_first_commit(one, other)


def lookup_keys(one: Identity) -> list[str]:
    """Keys of which two repositories that are the same share one, so no others need comparing."""
    keys = []
    if one.remote:
        keys.append(_path(one.remote))
    if one.root_commit:
        keys.append(f"{one.root_commit} {_folder_name(one)}")
    return keys


def is_in_same_place(one: Identity, other: Identity) -> bool:
    """Whether they have the same path below home or, outside it, the same absolute path."""
    place = one.below_home or one.path
    return place is not None and place == (other.below_home or other.path)


def _compare_remotes(one: Identity, other: Identity) -> Sameness:
    ours = one.remote or ""
    theirs = other.remote or ""
    if _path(ours) != _path(theirs):
        reason = f"they have different git remotes, {ours} and {theirs}"
        # A fork and a renamed repository look just like two projects from one starter commit.
        may_be_related = _have_one_first_commit(one, other) or (
            is_in_same_place(one, other) and not _have_different_first_commits(one, other)
        )
        return Sameness(Kinship.DOUBTFUL if may_be_related else Kinship.DIFFERENT, reason)
    if _host(ours) == _host(theirs):
        return Sameness(Kinship.SAME, "they have the same git remote")
    if _have_one_first_commit(one, other):  # an SSH alias changes only the host
        return Sameness(Kinship.SAME, "they have the same first commit and remote path")
    answer = Kinship.DIFFERENT if _have_different_first_commits(one, other) else Kinship.DOUBTFUL
    return Sameness(answer, f"their git remotes are on different hosts, {ours} and {theirs}")


def _compare_first_commits(one: Identity, other: Identity) -> Sameness:
    if one.root_commit != other.root_commit:
        return Sameness(Kinship.DIFFERENT, "they have different first commits")
    if _folder_name(one) and _folder_name(one) == _folder_name(other):
        return Sameness(Kinship.SAME, "they have the same first commit and folder name")
    return Sameness(Kinship.DOUBTFUL, "they share a first commit, but not a remote or a name")


def _have_one_first_commit(one: Identity, other: Identity) -> bool:
    return bool(one.root_commit) and one.root_commit == other.root_commit


def _have_different_first_commits(one: Identity, other: Identity) -> bool:
    return bool(one.root_commit and other.root_commit) and one.root_commit != other.root_commit


def _host(remote: str) -> str:
    return remote.partition("/")[0]


def _path(remote: str) -> str:
    """A remote's path, in lower case, since the large hosts ignore case in it."""
    return remote.partition("/")[2].lower()


def _folder_name(identity: Identity) -> str:
    return os.path.basename(identity.below_home or identity.path or "")
