"""Finding this machine's workspace and store for a project that another machine described."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..classify.search import Wanted, search
from ..claude import repository
from ..claude.kinds import Kind
from ..disk.view import Disk
from ..index.read import Reader, workspaces
from ..locations import home, is_within
from ..notes.merge import store_for
from ..plans.plan import Plan
from ..text.display import short_path
from .format import Packed

_SEARCH_SECONDS = 5.0


class Unplaced(Exception):
    """`request` asks the user to name the workspace, where that would help."""

    def __init__(self, cause: str, request: str = "") -> None:
        super().__init__(cause)
        self.cause, self.request = cause, request


class Counterpart(NamedTuple):
    folder: str
    workspace: str | None
    how: str  # it was found, in words


def folder_for(
    plan: Plan, root: str, store: Packed, find: Callable[[Packed], tuple[str, str]]
) -> Counterpart:
    """`find` gives the workspace, and the sign that it was known by."""
    traits = Kind(store.kind).traits if store.kind in list(Kind) else None
    if not traits or not traits.is_portable or bool(traits.agents_folder) != bool(store.agent):
        raise Unplaced(f"this ccmemd knows no such {store.kind} store")
    if store.kind == Kind.AGENT_USER:
        return Counterpart(f"{root}/agent-memory/{store.agent}", None, f"The agent {store.agent}")
    workspace, sign = find(store)
    workspace = os.path.realpath(workspace)
    here, there = short_path(workspace), label_of(store)
    how = f"{here if here == there else f'{there} is {here}'}, by {sign}"
    if store.agent:
        folder = f"{workspace}/.claude/{traits.agents_folder}/{store.agent}"
        return Counterpart(folder, workspace, how)
    return Counterpart(store_for(plan, root, workspace), workspace, how)


def label_of(store: Packed) -> str:
    below = store.below_home and os.path.normpath(f"~/{store.below_home}")
    return below or store.path or store.name


def same_place(store: Packed) -> str | None:
    """The path that its workspace would have here, if both machines were laid out alike."""
    below = store.below_home and os.path.normpath(os.path.join(home(), store.below_home))
    return below or store.path


def search_home(stores: list[Packed]) -> list[str]:
    """Folders that may be clones of these projects. It can take seconds."""
    known = [store for store in stores if store.remote or store.root_commit]
    wanted = [Wanted("", -1, None, store.remote, store.root_commit) for store in known]
    outcome = search(wanted, [home()], other_volumes(), _SEARCH_SECONDS)
    return sorted({path for leads in outcome.leads.values() for path in leads})


def other_volumes() -> set[str]:
    return {point for point in Disk().mounts if not is_within(home(), point)}


class WorkspaceFinder:
    def __init__(
        self,
        reader: Reader,
        stores: list[Packed],
        search: Callable[[list[Packed]], list[str]] = search_home,
    ) -> None:
        self._reader, self._stores, self._search = reader, stores, search
        self._remote_of = functools.cache(repository.remote_of)
        self._root_commit_of = functools.cache(repository.root_commit_of)

    def find(self, store: Packed) -> tuple[str, str]:
        """The workspace, and the sign that it was known by."""
        path = same_place(store)
        places = [path] if path and os.path.isabs(path) and os.path.isdir(path) else []
        if store.remote or store.root_commit:
            if len(found := self._clones(store, _checkouts_among(places))) == 1:
                return found[0], "git identity"
            if found:
                clones = ", ".join(map(short_path, found))
                raise Unplaced(f"it has several clones here ({clones})", "Choose with")
            # A different repository at the same path is a different project.
            places = [place for place in places if not any(repository.identify(place))]
        if not places:
            raise Unplaced("its workspace was not found", "Name it with")
        return places[0], "its path below home" if store.below_home else "its path"

    def _clones(self, store: Packed, in_same_place: list[str]) -> list[str]:
        """Of several, the one in the same place is meant, and else the one in use.

        A root commit is the weaker sign, since forks share it.
        """
        for places in self._ever_wider(in_same_place) if store.remote else ():
            if found := [path for path in places if self._remote_of(path) == store.remote]:
                return found
        commit = store.root_commit
        for places in self._ever_wider(in_same_place) if commit else ():
            # Asking git takes a process for each checkout, so the index narrows them down first.
            likely = (
                p
                for p in places
                if places is in_same_place or self._commits_seen.get(p, commit) == commit
            )
            if found := [path for path in likely if self._root_commit_of(path) == commit]:
                return found
        return []

    def _ever_wider(self, in_same_place: list[str]) -> Iterator[list[str]]:
        yield in_same_place
        yield self._used
        yield self._searched

    @functools.cached_property
    def _commits_seen(self) -> dict[str, str]:
        stores = (store for store in self._reader.stores() if store.exists)
        claims = (claim for store in stores for claim in self._reader.claims(store.id))
        return {claim.path: claim.root_commit for claim in claims if claim.root_commit}

    @functools.cached_property
    def _used(self) -> list[str]:
        used = {store.path for store in self._reader.stores() if store.exists and store.path}
        used |= {launch.directory for launch in workspaces.launches(self._reader)}
        return _checkouts_among(repository.workspace_of(p) for p in used if os.path.isdir(p))

    @functools.cached_property
    def _searched(self) -> list[str]:
        """Clones in which Claude Code has never run."""
        return _checkouts_among(self._search(self._stores))


def _checkouts_among(places: Iterable[str]) -> list[str]:
    return sorted({repository.workspace_of(p) for p in places if os.path.exists(f"{p}/.git")})
