"""One thing to look at in a review."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ..checks.findings import Finding
from ..index.read import Store
from ..index.read.authors import Author, WritingSession
from ..index.read.reviews import Reviewed
from ..notes.mirror_outcome import Listed
from ..notes.net_changes import NetChange
from ..text.remedy import Remedy
from ..text.times import iso


class Flag(StrEnum):
    """What is worrying about a change, the most worrying first."""

    SECRET = "secret"
    CLOBBERED = "clobbered"
    SHRUNK = "shrunk"
    OVERWRITTEN = "overwritten"


class LostText(NamedTuple):
    """What a note said between the two sides of its change, and says no longer."""

    version: str  # the one that held it
    lines: list[str]  # as a diff shows removed lines

    def as_json(self) -> dict[str, str]:
        return {"version": self.version, "text": "".join(f"{line[1:]}\n" for line in self.lines)}


class ReviewItem(NamedTuple):
    store: Store
    change: NetChange  # with the event UNCHANGED for anything but a change
    diff: Sequence[str] | None = ()  # None if a side was not kept
    flags: Sequence[Flag] = ()
    why: str = ""  # for anything but a change, why it is brought up
    remedy: Remedy | None = None
    conflict: Listed | None = None  # then `change.before` is the text that lost
    lost: LostText | None = None
    # The findings of `check` that came with the change, and those that went with it, at their
    # lines before it. None if the store was not checked.
    makes: Sequence[Finding] | None = None
    answers: Sequence[Finding] | None = None

    @property
    def author(self) -> Author | None:
        """Whoever wrote the note last."""
        return self.change.authors[-1] if self.change.authors else None

    @property
    def sessions(self) -> list[WritingSession]:
        """Each session that had a part in it, once for each prompt, the latest first."""
        found = (author.session for author in reversed(self.change.authors))
        return list(dict.fromkeys(filter(None, found)))

    @property
    def marks(self) -> list[Reviewed]:
        """What marks it as seen. A conflict has none, nor has a change that `--since` cut."""
        if self.conflict or not self.change.is_whole:
            return []
        files = filter(None, (self.change.file, self.change.old_file))
        return [Reviewed(self.store.id, file, self.change.through) for file in files]

    def as_json(self) -> dict[str, object]:
        author = self.author
        change = self.change
        session = author and author.session
        return {
            "store": self.store.name,
            "file": change.file,
            "old_file": change.old_file,
            "event": change.event,
            "at": iso(change.at),
            "diff": None if self.diff is None else "".join(f"{line}\n" for line in self.diff),
            "flags": self.flags,
            "makes": None if self.makes is None else list(map(_in_brief, self.makes)),
            "answers": None if self.answers is None else list(map(_in_brief, self.answers)),
            "lost": self.lost.as_json() if self.lost else None,
            "session": session.as_json() if session else None,
            "sessions": [one.as_json() for one in self.sessions],
            "resume": resuming(session).command if session else None,
            "origin": author and author.origin,
            "why": self.why or None,
            "conflict": self.conflict and self.conflict.reason,
        }


def _in_brief(finding: Finding) -> dict[str, object]:
    fields = finding.as_json()
    return {name: fields[name] for name in ("code", "severity", "file", "line", "message")}


def resuming(session: WritingSession) -> Remedy:
    return Remedy("", ("--resume", session.id), program="claude")
