"""Telling whether a transcript that has gone expired, was purged, or went before its time."""

import functools
import math
import os
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from ..claude import cleanup_period, prompt_history, purge, settings, transcript_files
from ..claude.files import ABSENT
from ..disk.view import Disk
from ..refresh.set_aside import session_of
from .kept_files import CopyHeader
from .model import Fact


class Fate(Enum):
    EXPIRED = auto()
    PURGED = auto()
    WENT_EARLY = auto()
    OUT_OF_SIGHT = auto()  # its root is unmounted, renamed or unreadable


class Absence(NamedTuple):
    age: float  # since the transcript's last change
    period: float
    is_place_intact: bool  # it would be seen if it were there
    is_purged: bool


def fate_of(absence: Absence) -> Fate:
    if absence.is_purged:
        return Fate.PURGED
    if absence.age >= absence.period:
        return Fate.EXPIRED
    return Fate.WENT_EARLY if absence.is_place_intact else Fate.OUT_OF_SIGHT


class RootFacts:
    """What one pass needs to know of a root, each part read at most once."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.inodes = [_inode(root), _inode(f"{root}/projects")]
        self.period = cleanup_period.of_root(root)
        self._first: dict[str, str | None] = {}

    @functools.cached_property
    def history(self) -> set[str] | None:
        """The sessions in history.jsonl, or None if that cannot be read."""
        return prompt_history.sessions(self.root)

    @functools.cached_property
    def _first_prompts(self) -> dict[str | None, float]:
        return prompt_history.first_prompts(self.root)

    def witness_in_history(self, transcript: str, old: CopyHeader | None) -> str | None:
        """A session in history.jsonl that a purge of this transcript would take out.

        One without prompts there is purged together with the others of its folder.
        """
        history = self.history or set()
        if session_of(transcript) in history:
            return session_of(transcript)
        if old and old.in_history in history and old.transcript == transcript:
            return old.in_history
        folder = os.path.dirname(transcript)
        if folder not in self._first:
            files = transcript_files.in_project(folder, with_subagents=False)
            self._first[folder] = min(history & {file.session for file in files}, default=None)
        return self._first[folder]

    def has_left_history(self, header: CopyHeader) -> bool:
        is_same_root = self.inodes[:1] == header.inodes[:1]
        history = self.history if is_same_root and header.in_history else None
        return history is not None and header.in_history not in history

    def shows_purge(self, header: CopyHeader) -> bool:
        """Whether the client marked it as purged, or took its prompts out of history.jsonl.

        A history with nothing as old as the conversation may only have been cleared or trimmed.
        """
        if purge.was_purged(self.root, os.path.basename(header.transcript)):
            return True
        if not self.history or not self.has_left_history(header):
            return False
        return min(self._first_prompts.values(), default=-math.inf) <= header.modified_at

    def purged_folder(self, header: CopyHeader) -> str | None:
        """The folder that went with a transcript which the client marked as purged.

        That is its project's, or `projects` itself, which `--all` takes along with the history.
        """
        folder, name = os.path.split(header.transcript)
        is_same_root = self.inodes[:1] == header.inodes[:1]
        if not is_same_root or not purge.was_purged(self.root, name) or os.path.lexists(folder):
            return None
        taken_by_all = (os.path.dirname(folder), prompt_history.file_of(self.root))
        return folder if any(map(os.path.lexists, taken_by_all)) else os.path.dirname(folder)

    def shows_late_purge(self, header: CopyHeader, copy: Iterable[Fact]) -> bool:
        """Whether a purge since its expiry was meant to take this conversation.

        The only trace is in history.jsonl, which people also clear or trim. So all of the
        project's earlier prompts must have gone, while an older one of another project is left.
        """
        if not self.has_left_history(header) or not self._first_prompts:
            return False
        facts = list(copy)
        began = min((fact.at for fact in facts if fact.at), default=-math.inf)
        own = (self._first_prompts.get(fact.cwd, math.inf) for fact in facts if fact.cwd)
        has_older = min(self._first_prompts.values()) < began
        return has_older and min(own, default=0) > header.modified_at

    def absence(self, header: CopyHeader, directory: str | None, now: float) -> Absence:
        # The setting may have changed since, and a session started in the project obeys its own.
        period = min(header.period, self.period)
        if directory and not Disk().risky_mount(directory):
            period = min(
                period, cleanup_period.shortest_in(settings.workspace_files(directory), period)
            )
        return Absence(
            age=now - header.modified_at,
            period=period,
            is_place_intact=self.inodes == header.inodes and _is_plainly_gone(header.transcript),
            is_purged=self.shows_purge(header),
        )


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
