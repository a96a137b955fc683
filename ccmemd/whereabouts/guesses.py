"""The guess for each store whose workspace is missing."""

import functools
import os
from typing import TYPE_CHECKING, NamedTuple

from ..classify.verdict import Reason
from ..claude.names import flatten
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..projects.last_activity import Activity
from ..projects.project import Projects, ProjectState
from ..text.display import named, short_path
from . import containers
from .candidates import live_candidates

# Mostly no workspace is missing, so the search is imported at need.
if TYPE_CHECKING:
    from .agent_notes import AgentNotes
    from .choosing import Choice
    from .comparison import FolderComparison

SEARCH_SECONDS = 3.0
_MOST_NAMESAKES = 3


class Guess(NamedTuple):
    """Where a workspace probably is. It is never recorded, and a name alone gives no `folder`."""

    folder: str | None = None
    why: str = ""
    others: tuple[str, ...] = ()  # folders that fit, but not well enough to be proposed
    is_worktree: bool = False  # `folder` is the main checkout of a worktree that was removed
    hosts: tuple[str, ...] = ()  # folders that a container may show at the workspace's path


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

    def last_use(self, store: Store) -> float:
        """The time of a store's newest note, session or prompt."""
        return self._activity.last(store)

    def fate_of_agent_notes(self, store: Store) -> list[str]:
        """Sentences on the agents' notes that went, or moved, with a store's workspace."""
        guess = self.of(store)
        now_at = None if guess.is_worktree else store.moved_to or guess.folder
        clues = self._comparison.clues[store.id] if store.id in self._sought else []
        return list(self._agent_notes.fate(store, now_at, clues))

    @functools.cached_property
    def _activity(self) -> Activity:
        return Activity(self._reader, self._disk)

    @functools.cached_property
    def _agent_notes(self) -> "AgentNotes":
        from .agent_notes import AgentNotes

        return AgentNotes(self._reader, self._disk)

    @functools.cached_property
    def _projects(self) -> Projects:
        return Projects(self._reader)

    @functools.cached_property
    def _sought(self) -> dict[int, Store]:
        missing = (ProjectState.ORPHANED, ProjectState.UNRESOLVED)
        return {
            project.store.id: project.store
            for project in self._projects
            if project.state in missing
            and project.store.kind.traits.is_left_by_a_move
            and not project.store.moved_to
            and not live_candidates(project.store, self._disk)
        }

    @functools.cached_property
    def _comparison(self) -> "FolderComparison":
        from .comparison import FolderComparison

        stores = list(self._sought.values())
        comparison = FolderComparison(self._reader, self._disk, stores, self._seconds)
        self.folders_searched = comparison.search.folder_count
        self.stopped_early = not comparison.search.is_complete
        return comparison

    @functools.cached_property
    def _guesses(self) -> dict[int, Guess]:
        from . import worktrees
        from .choosing import Chooser

        stores = list(self._sought.values())
        mains = worktrees.main_checkouts(self._reader, self._disk, stores, self._comparison)
        chooser = Chooser(self._reader, self._activity, self._comparison)
        choices = chooser.choose([store for store in stores if store.id not in mains])
        guesses = {}
        for store in stores:
            main = mains.get(store.id)
            if main:
                guesses[store.id] = Guess(main.path, main.why, is_worktree=True)
            else:
                guess = self._by_earlier_relink(store) or _by_choice(choices[store.id])
                guesses[store.id] = self._with_hosts(store, guess)
        return guesses

    def _by_earlier_relink(self, store: Store) -> Guess | None:
        """Where the notes went before, for a store that has been written to since its relink."""
        heir = self._projects.lineage.live(store)
        if heir.id != store.id and heir.exists and heir.reason is Reason.PRESENT:
            return Guess(heir.path, "It was relinked there before, and has newer notes.")
        return None

    def _with_hosts(self, store: Store, guess: Guess) -> Guess:
        if not containers.may_be_in_container(store):
            return guess
        if guess.folder or guess.others:
            return guess._replace(hosts=(guess.folder,) if guess.folder else guess.others)
        name = containers.usual_name_of(store)
        matches = self._comparison.matches[store.id]
        folders = [
            match.folder
            for match in matches
            if flatten(os.path.basename(match.folder)) == name and not match.lacks_the_files
        ]
        if not folders:
            return guess
        folders.sort(key=lambda folder: folder not in self._comparison.search.checkouts)
        hosts = tuple(folders[:_MOST_NAMESAKES])
        places = " or ".join(map(short_path, hosts))
        why = f"By its name alone, it may be {places} as a dev container sees it."
        return Guess(why=why, hosts=hosts)


def _by_choice(choice: "Choice") -> Guess:
    if choice.likely:
        return Guess(choice.likely.folder, choice.likely.in_words())
    others = tuple(match.folder for match in choice.others)
    if not others:
        return Guess()
    places = named([short_path(folder) for folder in others])
    if len(others) > 1:
        return Guess(None, f"Several folders fit: {places}.", others)
    return Guess(None, f"A folder fits, but may be a backup or another project: {places}.", others)
