"""A session as the sum of the facts about it."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..claude.names import typed_path
from ..claude.transcripts import spells
from ..projects.departures import Departures
from ..projects.exclusion import Exclusion
from ..secrets.conversations import redact
from ..text.display import shorten
from ..text.times import iso
from .model import Fact, Role, TitleOrigin, Turn
from .own_words import are_own_words, is_a_sentence

# What stands for the schema of a session that has no readable transcript.
UNKNOWN = "unknown"
EMPTY = "empty"
UNREADABLE = "unreadable"
HISTORY = "history-only"

_LONGEST_TITLE = 80
_MOST_DIRECTORIES = 50
_LONG_ANSWER = 400


@dataclass(slots=True)
class Session:
    agent: str
    id: str
    file: str
    schema: str = ""
    title: str = ""
    naming: int = TitleOrigin.NONE
    started_at: float | None = None
    ended_at: float | None = None
    directories: list[str] = field(default_factory=list)  # the first is where it began
    other_folders: list[str] = field(default_factory=list)  # in which it read or edited files
    store: str = ""
    remote: str = ""
    prompts: int = 0
    has_substance: bool = False
    is_headless: bool = False
    is_subagent: bool = False
    parent: str = ""  # of a subagent
    rewinds: list[list[float]] = field(default_factory=list)  # from and until when each reaches

    @property
    def key(self) -> tuple[str, str]:
        return self.agent, self.id

    @property
    def counts_to(self) -> str:
        """The id of the session to which the turns belong. Empty for a subagent of none."""
        return self.parent if self.is_subagent else self.id

    @property
    def project(self) -> str | None:
        return self.directories[0] if self.directories else None

    @property
    def has_transcript(self) -> bool:
        return self.schema != HISTORY

    @property
    def store_name(self) -> str:
        return os.path.basename(os.path.dirname(self.store))

    @property
    def may_be_in_worktree(self) -> bool:
        """Whether it names a repository that its folder alone would not lead to."""
        if not self.project:
            return False
        return bool(self.remote or (self.store and not spells(self.project, self.store_name)))

    @property
    def signal(self) -> str:
        return "high" if self.has_substance else "low"

    def project_now(self, departures: Departures) -> str | None:
        """The folder in which it began, at its new place if that has moved since."""
        return self.project and departures.place_now(self.project, self.started_at)

    def add(self, fact: Fact) -> None:
        if not self.schema and fact.schema:
            self._take_header(fact)
        if not self.schema:
            return
        self.is_headless |= fact.is_headless and not self.prompts
        self.store = self.store or fact.store
        self.remote = self.remote or fact.remote
        if fact.at:
            self.started_at = min(self.started_at or fact.at, fact.at)
            self.ended_at = max(self.ended_at or fact.at, fact.at)
        self._add_folders(fact)
        if self.is_subagent:
            return
        if fact.title.strip() and fact.naming >= self.naming:
            self._name(fact.title, fact.naming)
        if fact.role is Role.USER and fact.text:
            self._follow_rewinds(fact)
        if fact.text and not fact.is_taken_back:
            self._add_words(fact)

    def add_all(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self.add(fact)

    def is_excluded_by(self, exclusion: Exclusion) -> bool:
        if self.id in exclusion.visitors:
            return True
        folders = [*self.directories, *self.other_folders]
        if self.store:
            folders.append(self.store)
        return exclusion.has_session(folders, self.file, self.started_at)

    def turn_in(self, fact: Fact) -> Turn | None:
        """The turn that a fact of this session holds, if it stands and is worth reading."""
        role = fact.role
        if not role or not fact.text or fact.is_taken_back or not self.schema:
            return None
        if self.is_subagent:
            if role in (Role.USER, Role.SUMMARY):
                return None
            role = Role.SUBAGENT if role is Role.AGENT else role
        if role is Role.USER and not are_own_words(fact.text):
            return None
        return Turn(role, fact.at, fact.text, fact.detail)

    def was_rewound_at(self, moment: float | None) -> bool:
        return any(start <= (moment or 0) < end for start, end in self.rewinds)

    def complete_from(self, other: "Session") -> None:
        """Take what a prompt history or a list of names knows, and this session lacks."""
        if other.naming > self.naming:
            self.title = other.title
            self.naming = other.naming
        self.directories = self.directories or other.directories
        self.started_at = self.started_at or other.started_at
        self.ended_at = self.ended_at or other.ended_at

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "agent": self.agent,
            "date": iso(self.ended_at),
            "started_at": iso(self.started_at),
            "project": self.project,
            "title": self.title,
            "schema_family": self.schema,
            "signal": self.signal,
            "headless": self.is_headless,
            "file": self.file,
        }

    def _take_header(self, fact: Fact) -> None:
        """Only the first header counts: a fork repeats its parent's further down."""
        self.schema = fact.schema
        self.id = fact.session or self.id
        self.is_subagent = fact.is_subagent
        self.parent = fact.parent

    def _add_folders(self, fact: Fact) -> None:
        if fact.cwd and fact.cwd not in self.directories:
            if len(self.directories) < _MOST_DIRECTORIES:
                self.directories.append(fact.cwd)
            else:
                self._add_other_folder(fact.cwd)
        if fact.role is Role.EDIT:
            base = fact.cwd or (self.directories[-1] if self.directories else "")
            self._add_other_folder(typed_path(os.path.dirname(fact.text), base))
        for folder in fact.folders:
            self._add_other_folder(folder)

    def _add_other_folder(self, folder: str | None) -> None:
        if folder and folder not in self.other_folders and folder not in self.directories:
            self.other_folders.append(folder)

    def _follow_rewinds(self, prompt: Fact) -> None:
        """A rewind reaches from the first prompt that it took back to the next that stands."""
        is_inside = bool(self.rewinds) and self.rewinds[-1][1] == math.inf
        if prompt.at and prompt.is_taken_back and not is_inside:
            self.rewinds.append([prompt.at, math.inf])
        elif prompt.at and is_inside and not prompt.is_taken_back:
            self.rewinds[-1][1] = prompt.at

    def _add_words(self, fact: Fact) -> None:
        if fact.role is Role.USER:
            is_own = are_own_words(fact.text)
            naming = TitleOrigin.PROMPT if is_own else TitleOrigin.COMMAND
            if naming > self.naming:
                self._name(fact.text, naming)
            if is_own:
                self.prompts += 1
                self.has_substance |= is_a_sentence(fact.text)
        elif fact.role is Role.AGENT:
            self.has_substance |= self.prompts > 0 and len(fact.text) >= _LONG_ANSWER
        elif fact.role is Role.SUMMARY:
            self.has_substance = True

    def _name(self, text: str, naming: TitleOrigin) -> None:
        # Redacted first, since a secret that is cut in two is no longer recognised.
        self.title = shorten(redact(text).text, _LONGEST_TITLE)
        self.naming = naming
