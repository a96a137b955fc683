"""The citations of a note that have become false, as `check` and the hook both report them."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..disk.view import Disk
from ..errors import Failure
from ..index.read import Reader
from ..locations import absolute, is_within
from ..projects.exclusion import Exclusion
from .cited import Citation, Cited, Thing
from .codes import COMMAND_CODE, FILE_CODE, NAME_CODE
from .fate import Shortfall, ThingFate
from .in_git import discard_results, look_in_git, most_seconds
from .without_git import missing_files, plainly_cites_own_file
from .wording import is_about_another_product

_SHORT_COMMIT = 7


class StaleCitation(NamedTuple):
    thing: Thing
    line: int
    fate: ThingFate
    is_in_git: bool

    @property
    def code(self) -> str:
        return {Cited.PATH: FILE_CODE, Cited.NAME: NAME_CODE}.get(self.thing.kind, COMMAND_CODE)

    @property
    def cause(self) -> str:
        """What a dismissal lasts for: this thing, lost in this commit."""
        name = self.fate.file if self.thing.name.startswith(("/", "~")) else self.thing.name
        return f"{name} {self.fate.commit or ''}".strip()

    def clause(self, quote: Callable[[str], str] = str) -> str:
        """What is cited and what became of it, to follow "cites". `quote` gets all foreign text."""
        kind = self.thing.kind
        cited = quote(self.thing.name)
        if kind not in (Cited.PATH, Cited.NAME):
            cited = f"the {kind} {cited}"
        file, commit, at, new_name = self.fate
        if commit is None:
            what = "was deleted, though not yet in a commit" if self.is_in_git else "is not there"
            return f"{cited}, which {what}"
        when = f"on {time.strftime('%Y-%m-%d', time.localtime(at))} in {commit[:_SHORT_COMMIT]}"
        if new_name:
            return f"{cited}, which was renamed {when} and is now {quote(new_name)}"
        if kind is Cited.NAME:
            return f"{cited}, which was removed from {quote(file)} {when}"
        return f"{cited}, which was removed {when}"


def may_keep_results(workspace: str, reader: Reader | None) -> bool:
    """Whether what is found may be written down. It holds the names of a project's files."""
    try:
        return not Exclusion(reader).has_folder(workspace)
    except Failure:  # a broken config may exclude anything
        return False


class Staleness:
    """What a workspace has lost. Answers are remembered, so each round of checks needs its own.

    A look may read git's history for `seconds`. With `may_keep` false, nothing of it is written.
    """

    def __init__(self, workspace: str, disk: Disk, seconds: float, may_keep: bool) -> None:
        self._workspace = workspace
        self._disk = disk
        self._seconds = seconds
        self._may_keep = may_keep
        self._asked: set[Thing] = set()
        self._fates: dict[Thing, ThingFate] = {}
        self._is_in_git = True
        self.shortfall: Shortfall | None = None

    def stale_among(self, citations: list[Citation], folders: list[str]) -> list[StaleCitation]:
        """Those of one note's citations that are stale, in the order of their lines.

        `folders` are the store's and the note's own. A path that is there means another note.
        """
        self.look_up(citations)
        found: dict[Thing, StaleCitation] = {}
        for citation in citations:
            thing = self._from_workspace(citation.thing)
            fate = self._fates.get(thing)
            if not fate or not self._holds(citation, thing, fate):
                continue
            if thing.kind is Cited.PATH:
                if any(os.path.lexists(f"{folder}/{thing.name}") for folder in folders):
                    continue
                thing = thing._replace(name=fate.file)  # one file may be spelled in several ways
            stale = StaleCitation(citation.thing, citation.line, fate, self._is_in_git)
            found.setdefault(thing, stale)
        return list(found.values())

    def look_up(self, citations: Iterable[Citation]) -> None:
        """Ask about many citations at once, which costs little more than asking about one."""
        things = {self._from_workspace(citation.thing) for citation in citations} - self._asked
        self._asked |= things
        inside = sorted(thing for thing in things if not thing.name.startswith(("/", "~")))
        with contextlib.suppress(OSError):  # a mount that does not answer
            if not self._may_keep:
                self._disk.ask(self._workspace, discard_results, self._workspace)
            if inside:
                self._look(inside)

    def _look(self, things: list[Thing]) -> None:
        workspace = self._workspace
        if self._is_in_git:
            arguments = (workspace, things, self._seconds, self._may_keep)
            extra_time = most_seconds(self._seconds)
            look = self._disk.ask(workspace, look_in_git, *arguments, extra_time=extra_time)
            if look:
                self._fates |= look.fates
                self.shortfall = look.shortfall or self.shortfall
                return
        self._is_in_git = False
        paths = [thing.name for thing in things if thing.kind is Cited.PATH]
        for path in self._disk.ask(workspace, missing_files, workspace, paths):
            self._fates[Thing(Cited.PATH, path)] = ThingFate(path)

    def _holds(self, citation: Citation, thing: Thing, fate: ThingFate) -> bool:
        """Whether the words around a citation leave it stale."""
        if not self._is_in_git:
            return plainly_cites_own_file(citation, thing.name)
        is_bare_name = thing.kind is Cited.PATH and "/" not in thing.name.removeprefix("./")
        if is_bare_name and is_about_another_product(citation.passage):
            return False
        # A passage that has the new name or the commit already tells of the change.
        text = citation.passage.text
        if fate.commit and fate.commit[:_SHORT_COMMIT] in text:
            return False
        if fate.new_name is None:
            return True
        new_name = fate.new_name.rpartition("/")[2]
        if thing.name.rstrip("/").rpartition("/")[2] == new_name:  # only its folder is another
            new_name = fate.new_name
        # One name may be a part of the other, as `parse` is of `parse_rows`.
        if new_name in citation.thing.name:
            text = text.replace(citation.thing.name, "")
        return new_name not in text

    def _from_workspace(self, thing: Thing) -> Thing:
        """The thing, with an absolute path into the workspace made relative."""
        if thing.name.startswith(("/", "~/")):
            path = absolute(thing.name)
            if path != self._workspace and is_within(path, self._workspace):
                return thing._replace(name=os.path.relpath(path, self._workspace))
        return thing
