"""Describing a store's project for another machine, and choosing the root for one that arrives."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..index.read import Reader, Store
from ..locations import absolute, is_within
from ..projects import identity
from ..projects.identity import Identity

Identify = Callable[[str], Identity]  # `identity.of_folder`, which a caller may have cached


class ProjectPlace(NamedTuple):
    """What another machine can know a store's project by."""

    name: str  # the store's
    kind: str
    path: str | None
    below_home: str | None
    remote: str | None
    root_commit: str | None
    agent: str | None
    has_git: bool = False
    root: str | None = None  # as `root_name` spells it; older bundles and mirrors do not say
    only_root: bool = False  # whether its machine had no other

    @property
    def identity(self) -> Identity:
        return Identity(self.path, self.below_home, self.remote, self.root_commit, self.has_git)

    @property
    def label(self) -> str:
        if self.below_home:
            return os.path.normpath(f"~/{self.below_home}")
        return self.path or self.name


def place_of(reader: Reader, store: Store, identify: Identify = identity.of_folder) -> ProjectPlace:
    """Describe a store's project as it is now if the workspace is there, or else as last seen."""
    path = store.place_now
    if path and (store.moved_to or store.exists):
        known = identify(path)
    else:
        known = identity.remembered(path, reader.claims(store.id))
    roots = local_roots(reader)
    return ProjectPlace(
        name=store.name,
        kind=store.kind,
        path=path,
        below_home=known.below_home,
        remote=known.remote,
        root_commit=known.root_commit,
        agent=os.path.basename(store.folder) if store.kind.traits.agents_folder else None,
        has_git=known.has_git,
        root=root_name(store.root) if store.root in roots else None,
        only_root=len(roots) == 1,
    )


def local_roots(reader: Reader) -> list[str]:
    """The roots in which Claude Code keeps this machine's stores."""
    return [root.path for root in reader.roots() if not root.remote]


def root_name(root: str) -> str:
    """A root's path, from `~` if it is in the home folder, so that machines can compare it."""
    for home in (absolute("~"), os.path.realpath(absolute("~"))):
        if is_within(root, home):
            return f"~/{os.path.relpath(root, home)}"
    return root


def roots_for(places: Sequence[ProjectPlace], roots: Sequence[str]) -> list[str]:
    """The roots here that a project may belong to. Unless there is exactly one, it is in doubt.

    A root goes with the root of the same name. Two machines with one root each need no names.
    """
    named = [place for place in places if place.root]
    if not named or (len(roots) == 1 and all(place.only_root for place in named)):
        return list(roots)
    names = {place.root for place in named}
    return [root for root in roots if root_name(root) in names]
