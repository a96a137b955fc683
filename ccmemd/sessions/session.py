"""A session as the sum of the facts about it."""

import re
from dataclasses import dataclass, field

from ..secrets.conversations import redact
from ..text.times import iso
from .commands import is_only_a_command
from .model import Fact, Role, TitleOrigin

UNKNOWN, EMPTY, UNREADABLE, HISTORY = "unknown", "empty", "unreadable", "history-only"
_LONGEST_TITLE = 80
_MOST_DIRECTORIES = 50
_LONG_ANSWER = 400
_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|there|thanks|thank you|ok|okay|yes|no|test|testing|ping|warmup|exit|quit"
    r"|clear|help|please|claude|codex|are you|who are you|working|how do i"
    r"|(?:log|sign)(?: me)?[ -]?(?:in|out))\b\W*)+",
    re.IGNORECASE,
)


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
    prompts: int = 0
    has_substance: bool = False
    is_subagent: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.agent, self.id

    @property
    def project(self) -> str | None:
        return self.directories[0] if self.directories else None

    @property
    def has_transcript(self) -> bool:
        return self.schema != HISTORY

    @property
    def signal(self) -> str:
        return "high" if self.has_substance else "low"

    def add(self, fact: Fact) -> bool:
        """Returns whether the fact is a piece of conversation that is worth reading."""
        if not self.schema and fact.schema:
            # Only the first header counts: a fork repeats its parent's further down.
            self.schema, self.id = fact.schema, fact.session or self.id
            self.is_subagent = fact.is_subagent
        if not self.schema or self.is_subagent:
            return False
        if fact.at:
            self.started_at = min(self.started_at or fact.at, fact.at)
            self.ended_at = max(self.ended_at or fact.at, fact.at)
        is_new = fact.cwd not in self.directories and len(self.directories) < _MOST_DIRECTORIES
        if fact.cwd and is_new:
            self.directories.append(fact.cwd)
        if fact.title.strip() and fact.naming >= self.naming:
            self._name(fact.title, fact.naming)
        if fact.role is None or not fact.text or fact.is_rewound:
            return False
        if fact.role == Role.USER:
            return self._add_prompt(fact.text)
        is_answer = self.prompts > 0 and len(fact.text) >= _LONG_ANSWER
        self.has_substance |= is_answer or fact.role == Role.SUMMARY
        return True

    def complete_from(self, other: "Session") -> None:
        """Take what a prompt history or a list of names knows, and this session lacks."""
        if other.naming > self.naming:
            self.title, self.naming = other.title, other.naming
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
            "file": self.file,
        }

    def _add_prompt(self, text: str) -> bool:
        is_small_talk = len(text) < 60 and _SMALL_TALK.fullmatch(text)
        is_own = not is_small_talk and not is_only_a_command(text)
        naming = TitleOrigin.PROMPT if is_own else TitleOrigin.COMMAND
        if naming > self.naming:
            self._name(text, naming)
        self.prompts += is_own
        self.has_substance |= is_own and is_a_sentence(text)
        return is_own

    def _name(self, text: str, naming: TitleOrigin) -> None:
        # Redacted first, since a secret that is cut in two is no longer recognised.
        self.title, self.naming = shorten(redact(text).text, _LONGEST_TITLE), naming


def is_a_sentence(text: str) -> bool:
    """Three words, or as much in a script that is written without spaces."""
    return len(text.split(maxsplit=3)) >= 3 or sum(c >= "\u0e00" for c in text[:40]) >= 6


def shorten(text: str, length: int) -> str:
    """On one line, cut between words where there are any."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    cut = text.rfind(" ", length // 2, length)
    return text[: cut if cut > 0 else length - 1] + "…"
