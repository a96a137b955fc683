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
    from .home_search import HomeWalk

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
    """The first question about a missing workspace searches the disk, once for all of them.

    With a `subject`, only that store is expected to be asked about.
    """

    def __init__(
        self, reader: Reader, seconds: float = SEARCH_SECONDS, subject: Store | None = None
    ) -> None:
        self._reader = reader
        self._seconds = seconds
        self._disk = Disk()
        self._subject = subject
        self._walked: HomeWalk | None = None
        self._comparison: FolderComparison | None = None
        self._guesses: dict[int, Guess] = {}

    @property
    def folders_searched(self) -> int:
        return self._walked.folder_count if self._walked else 0

    @property
    def stopped_early(self) -> bool:
        return self._walked is not None and not self._walked.is_complete

    def of(self, store: Store) -> Guess:
        """The guess for a store, which is empty if its workspace is not missing or nothing fits."""
        if store.id not in self._sought:
            return Guess()
        if store.id not in self._guesses:
            self._comparison = self._comparison_for(self._sought[store.id])
            self._guesses = self._guesses_from(self._comparison)
        return self._guesses[store.id]

    def last_use(self, store: Store) -> float:
        """The time of a store's newest note, session or prompt."""
        return self._activity.last(store)

    def fate_of_agent_notes(self, store: Store) -> list[str]:
        """Sentences on the agents' notes that went, or moved, with a store's workspace."""
        guess = self.of(store)
        now_at = None if guess.is_worktree else store.moved_to or guess.folder
        clues = self._comparison.clues.get(store.id, []) if self._comparison else []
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

    def _comparison_for(self, store: Store) -> "FolderComparison":
        """A comparison of all missing workspaces, or of this one if the others cannot matter.

        They can vouch for a folder that is like it, or take that folder, but never add one.
        """
        from .comparison import FolderComparison
        from .home_search import HomeWalk

        if self._walked is None:
            self._walked = HomeWalk(self._reader, self._disk, self._seconds)
        if self._subject and self._subject.id == store.id:
            alone = FolderComparison(self._reader, self._disk, [store], self._walked)
            if not alone.matches[store.id] or len(self._sought) == 1:
                return alone
        return FolderComparison(self._reader, self._disk, list(self._sought.values()), self._walked)

    def _guesses_from(self, comparison: "FolderComparison") -> dict[int, Guess]:
        from . import worktrees
        from .choosing import Choice, Chooser

        stores = [self._sought[store_id] for store_id in comparison.matches]
        mains = worktrees.main_checkouts(self._reader, self._disk, stores, comparison)
        choices = dict.fromkeys(comparison.matches, Choice(None, []))
        if any(comparison.matches.values()):
            chooser = Chooser(self._reader, self._activity, comparison)
            choices = chooser.choose([store for store in stores if store.id not in mains])
        guesses = {}
        for store in stores:
            main = mains.get(store.id)
            if main:
                guesses[store.id] = Guess(main.path, main.why, is_worktree=True)
            else:
                guess = self._by_earlier_relink(store) or _by_choice(choices[store.id])
                guesses[store.id] = _with_hosts(store, guess, comparison)
        return guesses

    def _by_earlier_relink(self, store: Store) -> Guess | None:
        """Where the notes went before, for a store that has been written to since its relink."""
        heir = self._projects.lineage.live(store)
        if heir.id != store.id and heir.exists and heir.reason is Reason.PRESENT:
            return Guess(heir.path, "It was relinked there before, and has newer notes.")
        return None


def _with_hosts(store: Store, guess: Guess, comparison: "FolderComparison") -> Guess:
    if not containers.may_be_in_container(store):
        return guess
    if guess.folder or guess.others:
        return guess._replace(hosts=(guess.folder,) if guess.folder else guess.others)
    name = containers.usual_name_of(store)
    matches = comparison.matches[store.id]
    folders = [
        match.folder
        for match in matches
        if flatten(os.path.basename(match.folder)) == name and not match.lacks_the_files
    ]
    if not folders:
        return guess
    folders.sort(key=lambda folder: folder not in comparison.search.checkouts)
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
