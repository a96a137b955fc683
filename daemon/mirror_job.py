"""Running the mirror after changes settle and after each rescan. The daemon never waits for it."""

import math
import os
import time
from collections.abc import Callable

from ccmemd.config import Config
from ccmemd.index.read import Reader
from ccmemd.notes.mirror_outcome import read_outcome, state_file

from .background import BackgroundJob, Pace

# An edit should be in the repository within seconds, also on a busy machine.
_PACE = Pace(quiet=1.5, first_gap=0.5, longest_wait=3, is_lowest_priority=False, looks_back=True)


class MirrorJob(BackgroundJob):
    """Starts `mirror/unattended.py` when due, and calls `after_a_run` on the worker's thread."""

    def __init__(self, config: Callable[[], Config], after_a_run: Callable[[], None]) -> None:
        super().__init__("mirror", self._arguments, _PACE)
        self._config = config
        self._after_a_run = after_a_run
        self._has_rescanned = False
        self._has_run = False
        self._stamp = 0
        self._deletions_due_at = math.inf

    def note_rescan(self) -> None:
        self._has_rescanned = True

    def note_activity(self) -> None:
        if self._is_on():
            super().note_activity()

    def is_due(self) -> bool:
        if time.time() >= self._deletions_due_at:
            self._deletions_due_at = math.inf
            self._stamp = 0
            self.note_activity()
        return super().is_due()

    def _is_on(self) -> bool:
        return self._config().mirror_auto and os.path.exists(state_file())

    def _arguments(self) -> list[str] | None:
        """Python's arguments for the next run, or None if there is nothing to exchange."""
        if self._has_run:
            self._after_a_run()
            outcome = read_outcome()
            if outcome and outcome.due_at and not outcome.error:  # a failure waits for a rescan
                self._deletions_due_at = outcome.due_at
        self._has_run = False
        if not self._is_on():
            return None
        with Reader() as reader:
            stamp = hash(tuple(reader.store_stamps().items()))
        if stamp == self._stamp and not self._has_rescanned:
            return None  # only transcripts have changed
        arguments = ["-m", "ccmemd.mirror.unattended"]
        if self._has_rescanned:
            arguments.append("search")
        self._stamp = stamp
        self._has_rescanned = False
        self._has_run = True
        return arguments
