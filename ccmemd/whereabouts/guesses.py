"""The guess for each store whose workspace is missing. Other packages ask only this module."""

import functools
from typing import NamedTuple

from ..classify.verdict import Reason
from ..disk.sighting import Presence, sight
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..projects.activity import Activity
from ..projects.project import Projects, ProjectState
from ..text.display import named, short_path
from . import worktrees
from .clues import Clue
from .comparison import Choice, FolderComparison

SEARCH_SECONDS = 3.0


class Guess(NamedTuple):
    """Where a workspace probably is. It is never recorded, and never rests on a name alone."""

    folder: str | None = None
    why: str = ""
    others: tuple[str, ...] = ()  # folders that fit, but not well enough to be proposed
    is_worktree: bool = False  # `folder` is the main checkout of a worktree that was removed


class Whereabouts:
    """The first question about a missing workspace searches the disk, once for all of them."""

    def __init__(self, reader: Reader, seconds: float = SEARCH_SECONDS) -> None:
        self._reader = reader
        self._seconds = seconds
        self._disk = Disk()
        self.folders_searched = 0
        self.stopped_early = False

    def of(self, store: Store) -> Guess:
        """The guess for a store, which is empty if its workspace is not missing or nothing fits."""
        return self._guesses[store.id] if store.id in self._sought else Guess()

    def clues_of(self, store: Store) -> list[Clue]:
        """What a store's notes and transcripts mention, if its workspace is missing."""
        return self._comparison.clues[store.id] if store.id in self._sought else []

    def last_use(self, store: Store) -> float:
        """The time of a store's newest note, session or prompt."""
        return self._activity.last(store)

    @functools.cached_property
    def _activity(self) -> Activity:
        return Activity(self._reader, self._disk)

    @functools.cached_property
    def _sought(self) -> dict[int, Store]:
        missing = (ProjectState.ORPHANED, ProjectState.UNRESOLVED)
        return {
            project.store.id: project.store
            for project in Projects(self._reader)
            if project.state in missing
            and project.store.kind.traits.is_left_by_a_move
            and not project.store.moved_to
            and not live_candidates(project.store, self._disk)
        }

    @functools.cached_property
    def _comparison(self) -> FolderComparison:
        stores = list(self._sought.values())
        comparison = FolderComparison(
            self._reader, self._disk, self._activity, stores, self._seconds
        )
        self.folders_searched = comparison.searched.folder_count
        self.stopped_early = not comparison.searched.is_complete
        return comparison

    @functools.cached_property
    def _guesses(self) -> dict[int, Guess]:
        stores = list(self._sought.values())
        mains = worktrees.main_checkouts(self._reader, self._disk, stores, self._comparison)
        choices = self._comparison.choices([store for store in stores if store.id not in mains])
        guesses = {store_id: _guess(choice) for store_id, choice in choices.items()}
        for store_id, main in mains.items():
            guesses[store_id] = Guess(main.path, main.why, is_worktree=True)
        return guesses


def live_candidates(store: Store, disk: Disk) -> list[str]:
    """The folders that exist and could own an UNRESOLVED store, since they spell its name."""
    if store.is_orphaned or store.reason is Reason.OFFLINE:
        return []
    return [path for path in store.candidates if sight(disk, path).presence is Presence.LIVE]


def _guess(choice: Choice) -> Guess:
    if choice.likely:
        return Guess(choice.likely.folder, choice.likely.in_words())
    others = tuple(match.folder for match in choice.others)
    if not others:
        return Guess()
    places = named([short_path(folder) for folder in others])
    if len(others) > 1:
        return Guess(None, f"Several folders fit: {places}.", others)
    return Guess(None, f"A folder fits, but may be a backup or another project: {places}.", others)
