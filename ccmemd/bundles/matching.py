"""Finding this machine's workspace and store for a project that another machine described."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..classify.search import Sought, search
from ..claude import repository
from ..claude.kinds import Kind
from ..disk.view import Disk
from ..index.read import Reader, workspaces
from ..locations import home, is_within
from ..notes.merge_plan import store_for
from ..plans.plan import Plan
from ..projects import identity
from ..projects.identity import Identity, Kinship
from ..text.display import short_path
from .project_places import Identify, ProjectPlace

AWAITS_RELINK = "its store holds the notes of a folder that has moved: run `ccmemd relink --all`"
_SEARCH_SECONDS = 5.0


class Unplaced(Exception):
    """No workspace here is known to be the project.

    `request` asks the user to name the workspace, where that would help. `doubtful` is a
    workspace that may be the project.
    """

    def __init__(self, cause: str, request: str = "", doubtful: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.request = request
        self.doubtful = doubtful


class FoundWorkspace(NamedTuple):
    workspace: str
    sign: str  # what it was known by, in words


class Counterpart(NamedTuple):
    """The store here for a project of another machine."""

    folder: str
    workspace: str | None
    how: str  # how it was found, in words


def counterpart_of(
    plan: Plan, root: str, place: ProjectPlace, find: Callable[[ProjectPlace], FoundWorkspace]
) -> Counterpart:
    """The store in a root that gets a project's notes. It raises Unplaced if there is none."""
    traits = Kind(place.kind).traits if place.kind in list(Kind) else None
    if not traits or not traits.is_portable or bool(traits.agents_folder) != bool(place.agent):
        raise Unplaced(f"this ccmemd knows no such {place.kind} store")
    if place.agent and not traits.is_in_workspace:
        folder = f"{root}/{traits.agents_folder}/{place.agent}"
        return Counterpart(folder, None, f"The agent {place.agent}")
    match = find(place)
    workspace = os.path.realpath(match.workspace)
    how = f"{short_path(workspace)}, by {match.sign}"
    if short_path(workspace) != place.label:
        how = f"{place.label} is {how}"
    if place.agent:
        folder = f"{workspace}/.claude/{traits.agents_folder}/{place.agent}"
        return Counterpart(folder, workspace, how)
    return Counterpart(store_for(plan, root, workspace), workspace, how)


def same_place(place: ProjectPlace) -> str | None:
    """The folder that would be the workspace if both machines were laid out alike, if it exists."""
    path = place.path
    if place.below_home:
        path = os.path.normpath(os.path.join(home(), place.below_home))
    return path if path and os.path.isabs(path) and os.path.isdir(path) else None


def search_home(places: list[ProjectPlace]) -> list[str]:
    """Folders that may be clones of these projects. It can take seconds."""
    known = [place for place in places if place.remote or place.root_commit]
    wanted = [Sought("", -1, None, place.remote, place.root_commit) for place in known]
    outcome = search(wanted, [home()], other_volumes(), _SEARCH_SECONDS)
    return sorted({path for leads in outcome.leads.values() for path in leads})


def other_volumes() -> set[str]:
    """The mount points that a search of the home folder must not enter."""
    return {point for point in Disk().mounts if not is_within(home(), point)}


class WorkspaceFinder:
    """Finds the workspaces of several projects, and searches the home at most once for them all."""

    def __init__(
        self,
        reader: Reader,
        places: list[ProjectPlace],
        search: Callable[[list[ProjectPlace]], list[str]] = search_home,
        identify: Identify | None = None,
    ) -> None:
        self._reader = reader
        self._places = places
        self._search = search
        self._identify = identify or functools.cache(identity.of_folder)

    def find(self, place: ProjectPlace) -> FoundWorkspace:
        """The one workspace that is the same project. It raises Unplaced if there is none.

        Of several clones, the one in the same place is meant, and else the one in use.
        """
        doubt = None
        for candidates in self._ever_wider(place):
            same = []
            for workspace, found in candidates.items():
                answer, reason = identity.compare(place.identity, found)
                if answer is Kinship.SAME:
                    same.append(workspace)
                elif answer is Kinship.DOUBTFUL and not doubt:
                    cause = f"{short_path(workspace)} here may be that project, but {reason}"
                    doubt = Unplaced(cause, "If it is, say so with", workspace)
            if len(same) == 1:
                return FoundWorkspace(same[0], _sign(place))
            if same:
                clones = ", ".join(map(short_path, same))
                raise Unplaced(f"it has several clones here ({clones})", "Choose with")
        path = same_place(place)
        if path and _workspace_for(place, path) != os.path.realpath(path):
            outer = short_path(_workspace_for(place, path))
            raise Unplaced(f"its folder here shares the store of {outer}", "Name it with")
        raise doubt or Unplaced("its workspace was not found", "Name it with")

    def _ever_wider(self, place: ProjectPlace) -> Iterator[dict[str, Identity]]:
        """The workspaces worth comparing: in the same place, then in use, then found by search."""
        path = same_place(place)
        if path:
            workspace = _workspace_for(place, path)
            found = self._identify(workspace)
            if workspace == os.path.realpath(path):  # it may be reached through a link
                found = found._replace(path=path, below_home=identity.below_home(path))
            yield {workspace: found}
        if place.remote or place.root_commit:
            yield self._related(place, (path for path in self._used if self._may_fit(place, path)))
            yield self._related(place, self._searched)

    def _related(self, place: ProjectPlace, checkouts: Iterable[str]) -> dict[str, Identity]:
        identities = {path: self._identify(path) for path in checkouts}
        return {
            path: found
            for path, found in identities.items()
            if identity.git_has_something_in_common(place.identity, found)
        }

    def _may_fit(self, place: ProjectPlace, checkout: str) -> bool:
        """Whether a checkout is worth asking git about, going by what the index remembers."""
        seen = self._remembered.get(checkout)
        if not seen or not place.root_commit:
            return True
        return identity.git_has_something_in_common(place.identity, seen)

    @functools.cached_property
    def _remembered(self) -> dict[str, Identity]:
        """The identities that the index has of checkouts, by path."""
        stores = (store for store in self._reader.stores() if store.exists)
        claims = (claim for store in stores for claim in self._reader.claims(store.id))
        return {one.path: identity.remembered(one.path, [one]) for one in claims if one.root_commit}

    @functools.cached_property
    def _used(self) -> list[str]:
        """The checkouts in which Claude Code has run."""
        used = {store.path for store in self._reader.stores() if store.exists and store.path}
        used |= {launch.directory for launch in workspaces.launches(self._reader)}
        return _checkouts_among(repository.workspace_of(p) for p in used if os.path.isdir(p))

    @functools.cached_property
    def _searched(self) -> list[str]:
        """The checkouts that a search of the home folder finds."""
        return _checkouts_among(self._search(self._places))


def _workspace_for(place: ProjectPlace, folder: str) -> str:
    """The workspace whose store a folder uses. Inside a repository, only agents have their own."""
    if place.agent and not os.path.exists(f"{folder}/.git"):
        return os.path.realpath(folder)
    return repository.workspace_of(folder)


def _sign(place: ProjectPlace) -> str:
    """What a project is recognised by, in words."""
    if place.identity.uses_git:
        return "git identity"
    return "its path below home" if place.below_home else "its path"


def _checkouts_among(folders: Iterable[str]) -> list[str]:
    return sorted({repository.workspace_of(p) for p in folders if os.path.exists(f"{p}/.git")})
