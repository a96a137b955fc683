"""How the mirror stood after its last run. `mirror/` writes it, for the layers below to read."""

import json
import os
from enum import StrEnum
from typing import NamedTuple

from ..disk import atomic
from ..locations import mirror_folder
from ..text.times import MINUTE, elapsed

_LASTING_RUNS = 3
_LASTING_SECONDS = 30 * MINUTE


class HoldReason(StrEnum):
    LOSS = "loss"
    CLOBBER = "clobber"
    UNDONE = "undone"
    SECRET = "secret"
    TWIN = "twin"
    UNUSABLE = "unusable"

    @property
    def is_confirmable(self) -> bool:
        return self in (HoldReason.LOSS, HoldReason.CLOBBER, HoldReason.UNDONE)


class WaitReason(StrEnum):
    """Why a project waits for the user. Other causes have no name, since they end by themselves."""

    DOUBTFUL = "doubtful"  # the workspace may be the project, or may not
    LEFT_NOTES = "left-notes"  # the workspace's store still holds another project's notes
    SPLIT = "split"  # the workspace is the project, but goes with another folder of the repository


class Listed(NamedTuple):
    """A note that is held or in conflict, or a project that waits."""

    store: str  # its name
    label: str
    folder: str | None
    key: str  # its folder in the repository
    file: str | None
    why: str
    reason: str = ""  # a HoldReason, a WaitReason or a conflict's id
    since: float = 0
    workspace: str | None = None  # the one here that a WaitReason is about


class MirrorOutcome(NamedTuple):
    remote: str  # without credentials
    last_run: float | None = None  # the last that reached the repository
    error: str | None = None
    failing_since: float = 0
    failures: int = 0  # in a row
    waiting: list[Listed] = []  # noqa: RUF012
    conflicts: list[Listed] = []  # noqa: RUF012
    held: list[Listed] = []  # noqa: RUF012
    due_at: float | None = None  # when deletions that the daemon has kept back may leave

    @property
    def has_lasting_failure(self) -> bool:
        return self.failures >= _LASTING_RUNS or (
            self.failures > 1 and elapsed(self.failing_since) >= _LASTING_SECONDS
        )

    def save(self) -> None:
        atomic.write(_file(), json.dumps(self._asdict()).encode())


def read_outcome() -> MirrorOutcome | None:
    """The last run's outcome. None without a mirror, or if the file is damaged."""
    try:
        with open(_file(), "rb") as stream:
            fields = json.load(stream)
        for name in ("waiting", "conflicts", "held"):
            fields[name] = [Listed(*one) for one in fields[name]]
        return MirrorOutcome(**fields)
    except (OSError, ValueError, TypeError, KeyError):
        return None


def state_file() -> str:
    """The file of the mirror's state, which exists for as long as the mirror does."""
    return os.path.join(mirror_folder(), "state.json")


def _file() -> str:
    return os.path.join(mirror_folder(), "outcome.json")
