"""Telling a transcript that Claude Code expired from one that somebody meant to delete."""

import contextlib
import functools
import os
import re
from enum import Enum, auto
from typing import NamedTuple

from ..claude import jsonl, settings, settings_file
from ..claude.files import ABSENT, open_regular
from ..disk.view import Disk
from ..text.times import DAY
from .kept_files import CopyHeader, session_of
from .logs import names_in

_USUAL_DAYS, _ENDLESS_DAYS = 30, 1e9
_MANAGED = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)
# Inside a prompt's text these quotes would be escaped.
_SESSION = re.compile(rb'"sessionId"\s*:\s*"([^"\\]+)"')


class Fate(Enum):
    EXPIRED = auto()
    DELETED = auto()
    OUT_OF_SIGHT = auto()  # its root is unmounted, renamed or unreadable


class Absence(NamedTuple):
    age: float  # since the transcript's last change
    period: float
    is_place_intact: bool  # it would be seen if it were there
    is_gone_from_history: bool


def fate_of(absence: Absence) -> Fate:
    # A purge shows in the history even if it is noticed only after the transcript would be due.
    if absence.is_gone_from_history:
        return Fate.DELETED
    if absence.age >= absence.period:
        return Fate.EXPIRED
    return Fate.DELETED if absence.is_place_intact else Fate.OUT_OF_SIGHT


class RootFacts:
    """What one pass needs to know of a root, each part read at most once."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.inodes = [_inode(root), _inode(f"{root}/projects")]
        self.period = _period([f"{root}/settings.json", *_MANAGED], _USUAL_DAYS * DAY)
        self._first: dict[str, str | None] = {}

    @functools.cached_property
    def history(self) -> set[str] | None:
        """The sessions in history.jsonl, or None if that cannot be read."""
        path = f"{self.root}/history.jsonl"
        with contextlib.suppress(OSError), open_regular(path, follow=True) as stream:
            lines = jsonl.read_lines(stream)
            return {os.fsdecode(one) for line, _ in lines for one in _SESSION.findall(line)}
        return None

    def first_in_history(self, folder: str) -> str | None:
        """Of the sessions whose transcripts are in a project folder."""
        if folder not in self._first:
            sessions = set(map(session_of, names_in(folder)))
            self._first[folder] = min(sessions & (self.history or set()), default=None)
        return self._first[folder]

    def has_left_history(self, header: CopyHeader) -> bool:
        is_same_root = self.inodes[:1] == header.inodes[:1]
        history = self.history if is_same_root and header.in_history else None
        return history is not None and header.in_history not in history

    def absence(self, header: CopyHeader, directory: str | None, now: float) -> Absence:
        # The setting may have changed since, and a session started in the project obeys its own.
        period = min(header.period, self.period)
        if directory and not Disk().risky_mount(directory):
            period = min(period, _period(settings.workspace_files(directory), period))
        return Absence(
            age=now - header.modified_at,
            period=period,
            is_place_intact=self.inodes == header.inodes and _is_plainly_gone(header.transcript),
            is_gone_from_history=self.has_left_history(header),
        )


def _period(files: list[str], otherwise: float) -> float:
    values = (settings_file.read(file).values.get("cleanupPeriodDays") for file in files)
    numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
    return min((min(days, _ENDLESS_DAYS) * DAY for days in numbers if days >= 0), default=otherwise)


def _inode(folder: str) -> int:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return 0


def _is_plainly_gone(transcript: str) -> bool:
    """As opposed to lying behind a link that leads nowhere, or in a folder that cannot be read."""
    folder, name = os.path.split(transcript)
    try:
        return name not in os.listdir(folder)
    except ABSENT:
        return not os.path.lexists(folder)
    except OSError:
        return False
