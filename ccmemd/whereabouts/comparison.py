"""Where a workspace probably went, when no folder's identity proves it."""

import functools
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import repository
from ..claude.kinds import Kind
from ..claude.names import flatten
from ..disk.view import Disk
from ..index.read import Reader, Store, former_workspaces, workspaces
from ..locations import is_within, lineage
from ..projects.activity import Activity
from . import matching
from .clues import Clue, Sort, gather
from .home_search import Searched, name_endings, search_home
from .matching import Match

_MOST_HOLDERS = 3  # projects; a clue that fits more comes from a template or a convention
_MOST_COUNTED = 20
_SHARE_OF_SIBLINGS = 0.75


class Choice(NamedTuple):
    likely: Match | None
    others: list[Match]  # folders that fit, but are not proposed


class FolderComparison:
    """Making one reads the stores' clues and walks the disk, once for all of them."""

    def __init__(
        self, reader: Reader, disk: Disk, activity: Activity, lost: list[Store], seconds: float
    ) -> None:
        self._reader, self._disk, self._lost = reader, disk, lost
        sessions = {r: workspaces.transcript_folders(reader, r) for r in {s.root for s in lost}}
        self.clues = {store.id: gather(reader, store, sessions[store.root]) for store in lost}
        wanted = {clue for clues in self.clues.values() for clue in clues if not clue.is_stock}
        names = {name for store in lost for name in _names(store)}
        self.searched = Searched({}, {}, set(), 0, True)
        if lost:
            self.searched = search_home(reader, disk, wanted, names, seconds)
        self._repository_of = functools.cache(self._find_repository)
        self._telling = {clue for clue in wanted if self._is_rare(clue)}
        self._last_use = {store.id: activity.last(store) for store in lost}
        self._first_use = former_workspaces.first_uses(reader)
        self._owners: dict[str, list[Store]] = defaultdict(list)
        for store in reader.stores():
            place = store.moved_to or store.notes_went_to or store.exists and store.path
            if place and store.kind == Kind.PROJECT:
                self._owners[place].append(store)
        self.matches = {store.id: list(self._matches(store)) for store in lost}

    def choices(self, stores: list[Store]) -> dict[int, Choice]:
        """By store id. The moves that are plain by themselves then vouch for their siblings'."""
        first = {store.id: self._guess(store, Counter()) for store in stores}
        moved = [(s, m.folder) for s in stores if (m := first[s.id].likely)]
        moved += [(s, place) for place, some in self._owners.items() for s in some if not s.exists]
        moves = Counter(move for store, place in moved for move in _parent_moves(store, place))
        guesses = {}
        for store in stores:
            own = (m := first[store.id].likely) and _parent_moves(store, m.folder)
            guesses[store.id] = self._guess(store, moves - Counter(own or ()))
        return {store.id: self._unless_taken(store, stores, guesses) for store in stores}

    def _guess(self, store: Store, moves: Counter[tuple[str, str]]) -> Choice:
        fitting = []
        departures = Counter(old for old, _ in moves.elements())
        # Where a folder's projects went their separate ways, their moves say nothing of the rest.
        usual = {
            move: n for move, n in moves.items() if n >= _SHARE_OF_SIBLINGS * departures[move[0]]
        }
        for match in self.matches[store.id]:
            siblings = max((usual.get(m, 0) for m in _parent_moves(store, match.folder)), default=0)
            match = match._replace(siblings=siblings)
            if match.is_convincing and not self._is_another_project(store, match):
                fitting.append(match)
        originals = [m for m in fitting if not matching.is_backup(m.folder, store.name)]
        rivals = matching.best(originals, self._repository_of)
        return Choice(rivals[0], []) if len(rivals) == 1 else Choice(None, rivals or fitting)

    def _unless_taken(
        self, store: Store, stores: list[Store], guesses: dict[int, Choice]
    ) -> Choice:
        """Of two workspaces that were in use side by side, only one can have become a folder."""
        mine = guesses[store.id].likely
        for other in stores:
            theirs = guesses[other.id].likely
            if mine and theirs and other is not store and mine.folder == theirs.folder:
                overlap = self._began_before(store, other) and self._began_before(other, store)
                if overlap and _strength(theirs) >= _strength(mine):
                    return Choice(None, [mine])
        return guesses[store.id]

    def _matches(self, store: Store) -> Iterator[Match]:
        clues, searched = self.clues[store.id], self.searched
        telling = [clue for clue in clues if clue in self._telling]
        stock = [c for c in clues if c.sort is Sort.PATH and c not in self._telling]
        namesakes = {path for name in _names(store) for path in searched.by_name[name]}
        leads = {p for p in store.candidates if store.is_orphaned and not self._disk.risky_mount(p)}
        holders = {path for clue in telling for path in searched.holders[clue]}
        for folder in sorted(namesakes | leads | holders):
            if not is_within(self._disk.home, folder or "/") and flatten(folder) != store.name:
                found = frozenset(clue for clue in telling if self._holds(folder, clue))
                has_name = folder in namesakes
                has_stock = has_name and 2 * sum(self._holds(folder, c) for c in stock) >= len(
                    stock
                )
                is_clone = folder in leads and self._is_clone(store, folder)
                missing = sum(c.sort is not Sort.BRANCH and c not in found for c in telling)
                yield Match(folder, found, missing, has_name, has_stock, is_clone)

    def _holds(self, folder: str, clue: Clue) -> bool:
        if clue.sort is Sort.PATH:  # it may lie deeper than the walk went
            path = f"{folder}/{clue.text}"
            return not self._disk.risky_mount(path) and os.path.lexists(path)
        holders = self.searched.holders[clue]
        if clue.sort is Sort.BRANCH:
            return folder in holders
        return any(is_within(holder, folder) for holder in holders)

    def _is_rare(self, clue: Clue) -> bool:
        holders = self.searched.holders[clue]
        if len(holders) > _MOST_COUNTED:
            return False
        return len({repository.main_checkout(path) or path for path in holders}) <= _MOST_HOLDERS

    def _is_clone(self, store: Store, folder: str) -> bool:
        claims = self._reader.claims(store.id)
        known = {mark for claim in claims for mark in (claim.remote, claim.root_commit) if mark}
        if not known or not os.path.exists(f"{folder}/.git"):
            return False
        # Projects made from one template can share a first commit, so the remote decides first.
        has_remote = any(claim.remote for claim in claims)
        remote = has_remote and repository.remote_of(folder)
        return (remote or repository.root_commit_of(folder)) in known

    def _is_another_project(self, store: Store, match: Match) -> bool:
        """It has another remote, or had a store of its own while this one was still in use."""
        if match.is_clone:
            return False
        remotes = {claim.remote for claim in self._reader.claims(store.id) if claim.remote}
        if remotes and repository.remote_of(match.folder) not in (None, *remotes):
            return True
        return any(self._began_before(owner, store) for owner in self._owners.get(match.folder, ()))

    def _began_before(self, one: Store, lost: Store) -> bool:
        return self._first_use.get(one.id, float("inf")) < self._last_use[lost.id]

    def _find_repository(self, folder: str) -> str:
        """A repository of dotfiles in the home folder does not make one project of everything."""
        workspace = repository.workspace_of(folder)
        return folder if is_within(self._disk.home, workspace) else workspace


def _names(store: Store) -> list[str]:
    if store.workspace:
        return [flatten(os.path.basename(store.workspace))]
    return name_endings(store.name)


def _strength(match: Match) -> tuple[bool, int, bool]:
    return match.is_clone, len(match.found), match.has_name


def _parent_moves(store: Store, folder: str) -> list[tuple[str, str]]:
    """Each move of a folder above that would explain this one: old spelling, and new path."""
    moves = []
    for parent in list(lineage(folder))[1:]:
        if not store.name.endswith(rest := flatten(folder[len(parent) :])):
            break
        moves.append((store.name.removesuffix(rest), parent))
    return moves
