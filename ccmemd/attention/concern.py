"""What a concern is, and how a file in `kinds/` declares that it finds one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..checks.findings import Severity
from ..index.read import Store
from ..projects.project import Project
from ..text.remedy import Remedy
from .situation import Situation

__all__ = ["Concern", "ConcernKind", "Finder", "NoticeTitles", "Severity", "finds", "summed_up"]

MOST_NAMED = 3


class NoticeTitles(NamedTuple):
    """How the concerns of one kind are announced."""

    kind: str  # the notice's `kind`
    one: str
    several: str  # with {} for the number of stores


class ConcernKind(NamedTuple):
    name: str  # `kind` in the JSON
    severity: Severity  # an error is urgent, so a session that starts in the project is told
    title: str  # a heading for all concerns of the kind
    meaning: str  # a short sentence to stand below that heading
    notice: NoticeTitles | None = None
    is_routine: bool = False  # nothing has gone wrong, so the text of `status` needs --all for it
    is_a_count: bool = False  # it only counts what another command lists, so one line will do
    is_for_model: bool = False  # a starting session's model is told, though it is not urgent


class Concern(NamedTuple):
    kind: ConcernKind
    project: Project | None  # None if it is about ccmemd itself or the whole home
    message: str  # whole sentences that name the project and the evidence, never a note's text
    remedies: tuple[Remedy, ...] = ()  # the best first; a command among them runs as printed
    since: float | None = None
    brief: str = ""  # the message in a few words, to stand beside the project's name
    why: str = ""  # further evidence, for surfaces that have room
    case: str = ""  # a word for the particular case, if the kind has several
    notes: int = 0  # how many are at stake
    moved: tuple[str, str] | None = None  # the old and the new folder
    episode: str = ""  # one notice is sent for each episode, and none without one
    for_model: str = ""  # what a starting session's model is told, if not the message
    part_of: "Concern | None" = None  # stands for it and its like in a view of the whole home

    @property
    def store(self) -> Store | None:
        return self.project.store if self.project else None

    @property
    def best_command(self) -> Remedy | None:
        """The best remedy that is a command."""
        return next((remedy for remedy in self.remedies if remedy.command), None)

    @property
    def advice(self) -> Remedy:
        """The message and the best remedy in one."""
        if not self.remedies:
            return Remedy(self.message)
        best = self.remedies[0]
        if not best.sentence:
            return best._replace(sentence=self.message.removesuffix("."))
        return best._replace(sentence=f"{self.message} {best.sentence}")


Find = Callable[[Situation], Iterable[Concern]]


class Finder(NamedTuple):
    kinds: tuple[ConcernKind, ...]
    find: Find
    needs_folder: bool


def finds(*kinds: ConcernKind, needs_folder: bool = False) -> Callable[[Find], Finder]:
    """Declare that a function yields the concerns of these kinds.

    With `needs_folder` it runs only for a session's folder, and all that it yields bears on that
    folder, whichever project it names.
    """
    return lambda find: Finder(kinds, find, needs_folder)


def summed_up(
    found: list[Concern], message: str, remedy: Remedy, most: int = MOST_NAMED
) -> list[Concern]:
    """The same concerns, each as part of one summary if there are more than `most`."""
    if len(found) <= most:
        return found
    summary = Concern(found[0].kind, None, message, (remedy,))
    return [concern._replace(part_of=summary) for concern in found]
