"""What a concern is, and how a file in `kinds/` declares that it finds one."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..checks.severity import Severity
from ..index.read import Store
from ..projects.project import Project
from ..text.remedy import Remedy
from .situation import Situation

__all__ = [
    "Concern",
    "ConcernKind",
    "Finder",
    "NoticeTitles",
    "Relocation",
    "Severity",
    "Summary",
    "finds",
    "summed_up",
]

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
    finding: str = ""  # the code of the finding that says the same, with more detail

    @property
    def is_urgent(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def is_told_at_start(self) -> bool:
        return self.is_urgent or self.is_for_model


class Relocation(NamedTuple):
    """Where a folder was, and where it is now."""

    old: str
    new: str


class Summary(NamedTuple):
    """What stands for several concerns of one kind in a view of the whole home."""

    message: str
    remedy: Remedy
    brief: str = ""
    moved: Relocation | None = None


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
    moved: Relocation | None = None
    episode: str = ""  # one notice is sent for each episode, and none without one
    for_model: str = ""  # what a starting session's model is told, if not the message
    part_of: Summary | None = None

    @property
    def store(self) -> Store | None:
        return self.project.store if self.project else None

    @property
    def best_command(self) -> Remedy | None:
        """The best remedy that is a command."""
        return next((remedy for remedy in self.remedies if remedy.command), None)

    @property
    def summarised(self) -> "Concern":
        """The summary that it is part of, as a concern, or else the concern itself."""
        if self.part_of is None:
            return self
        message, remedy, brief, moved = self.part_of
        return Concern(self.kind, None, message, (remedy,), brief=brief, moved=moved)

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
    summary = Summary(message, remedy)
    return [concern._replace(part_of=summary) for concern in found]
