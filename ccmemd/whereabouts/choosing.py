"""Choosing, among the folders that fit a lost workspace, the one to propose."""

import functools
import math
from collections import Counter, defaultdict
from typing import NamedTuple

from ..claude import repository
from ..claude.names import flatten
from ..index.read import Reader, Store, former_workspaces
from ..locations import home, is_within, path_and_parents
from ..projects.last_activity import Activity
from . import containers, matching
from .comparison import FolderComparison
from .matching import FolderMatch

_SHARE_OF_SIBLINGS = 0.75


class Choice(NamedTuple):
    likely: FolderMatch | None
    others: list[FolderMatch]  # folders that fit, but are not proposed


class ParentMove(NamedTuple):
    """A move of a folder above a workspace, which would explain the workspace's own."""

    old: str  # as it is spelled in a store's name
    new: str


class Chooser:
    def __init__(self, reader: Reader, activity: Activity, comparison: FolderComparison) -> None:
        self._comparison = comparison
        self._activity = activity
        self._last_use: dict[int, float] = {}
        self._first_use = former_workspaces.first_uses(reader)
        self._repository_of = functools.cache(_repository_of)
        self._owners: dict[str, list[Store]] = defaultdict(list)  # by their present workspace
        for store in reader.stores():
            place = store.moved_to or store.notes_went_to or (store.path if store.exists else None)
            if place and store.kind.traits.is_left_by_a_move:
                self._owners[place].append(store)

    def choose(self, stores: list[Store]) -> dict[int, Choice]:
        """The choice for each store, by id. The moves that are plain vouch for their siblings'."""
        own_moves: dict[int, Counter[ParentMove]] = {}
        moves = self._known_moves()
        for store in stores:
            plain = self._choice(store, Counter()).likely
            own_moves[store.id] = Counter(_parent_moves(store, plain.folder) if plain else [])
            moves.update(own_moves[store.id])
        choices = {store.id: self._choice(store, moves - own_moves[store.id]) for store in stores}
        return {store.id: self._unless_taken(store, stores, choices) for store in stores}

    def _known_moves(self) -> Counter[ParentMove]:
        moves: Counter[ParentMove] = Counter()
        for place, stores in self._owners.items():
            for store in stores:
                if not store.exists:
                    moves.update(_parent_moves(store, place))
        return moves

    def _choice(self, store: Store, moves: Counter[ParentMove]) -> Choice:
        usual = _usual_moves(moves)
        fitting: list[FolderMatch] = []
        doubtful: list[FolderMatch] = []  # it has the remote or the container, but not the files
        for plain in self._comparison.matches[store.id]:
            siblings = max((usual[move] for move in _parent_moves(store, plain.folder)), default=0)
            match = plain._replace(siblings=siblings)
            is_named = match.has_named_remote or match.is_shown_there
            if (match.is_convincing or is_named) and not self._was_used_alongside(store, match):
                group = fitting if match.is_convincing else doubtful
                group.append(match)
        trusted = [
            match
            for match in fitting
            if not matching.is_backup(match.folder, store.name)
            and not self._comparison.has_another_remote(store, match)
        ]
        rivals = matching.best(trusted, self._repository_of)
        if len(rivals) == 1:
            return Choice(rivals[0], [])
        return Choice(None, rivals or fitting or doubtful)

    def _was_used_alongside(self, store: Store, match: FolderMatch) -> bool:
        """Whether a folder had a store of its own while the lost one was still in use.

        That makes it another project, unless it is a clone or the folder that a container shows.
        """
        is_shown = match.is_shown_there or (
            containers.may_be_in_container(store) and match.has_name
        )
        if match.is_clone or is_shown:
            return False
        owners = self._owners.get(match.folder, [])
        return any(self._began_before_end(owner, store) for owner in owners)

    def _unless_taken(
        self, store: Store, stores: list[Store], choices: dict[int, Choice]
    ) -> Choice:
        """A store's choice, given that two workspaces used side by side cannot be one folder."""
        mine = choices[store.id].likely
        if mine is None:
            return choices[store.id]
        for other in stores:
            theirs = choices[other.id].likely
            if other is store or theirs is None or theirs.folder != mine.folder:
                continue
            overlap = self._began_before_end(store, other) and self._began_before_end(other, store)
            if overlap and _strength(theirs) >= _strength(mine):
                return Choice(None, [mine])
        return choices[store.id]

    def _began_before_end(self, one: Store, lost: Store) -> bool:
        """Whether one store was first used before a lost one was last used."""
        if lost.id not in self._last_use:
            self._last_use[lost.id] = self._activity.last(lost)
        return self._first_use.get(one.id, math.inf) < self._last_use[lost.id]


def _usual_moves(moves: Counter[ParentMove]) -> Counter[ParentMove]:
    """The moves that most of a folder's projects made. Separate ways say nothing of the rest."""
    departures = Counter(move.old for move in moves.elements())
    usual: Counter[ParentMove] = Counter()
    for move, times in moves.items():
        if times >= _SHARE_OF_SIBLINGS * departures[move.old]:
            usual[move] = times
    return usual


def _parent_moves(store: Store, folder: str) -> list[ParentMove]:
    moves = []
    for parent in list(path_and_parents(folder))[1:]:
        rest = flatten(folder.removeprefix(parent))
        if not store.name.endswith(rest):
            break
        moves.append(ParentMove(store.name.removesuffix(rest), parent))
    return moves


def _repository_of(folder: str) -> str:
    """A repository of dotfiles in the home folder does not make one project of everything."""
    workspace = repository.workspace_of(folder)
    return folder if is_within(home(), workspace) else workspace


def _strength(match: FolderMatch) -> tuple[bool, int, bool]:
    return match.is_clone, len(match.found), match.has_name
