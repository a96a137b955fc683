"""When a kept conversation may be deleted for its age. One config or one clock never decides."""

import contextlib
import json
import math
from dataclasses import asdict, dataclass, field
from typing import Self

from .. import locations
from ..claude import jsonl
from ..claude.files import read_or_none, read_regular
from ..config import Config
from ..disk import atomic
from ..refresh.set_aside import conversations_folder
from ..text.times import DAY

_LONGEST_PAUSE = 360 * DAY  # so that a clock set to the wrong year is doubted
_DOUBT_LASTS = 7 * DAY


@dataclass
class KeepLimit:
    # Seconds, or None for ever, by config file: shells with different configs share the copies.
    asked: dict[str, float | None] = field(default_factory=dict)
    trusted_time: float | None = None
    jumped_to: float | None = None

    @classmethod
    def load(cls, config: Config) -> Self:
        """With what the config says. One that does not give the key changes nothing."""
        limit = cls()
        with contextlib.suppress(OSError, TypeError):
            saved = cls(**jsonl.parse(read_regular(file())))
            numbers = [*dict.values(saved.asked), saved.trusted_time, saved.jumped_to]
            if all(isinstance(one, int | float | None) for one in numbers):
                limit = saved
        keep = config.sessions_keep
        if keep is not None:
            limit.asked[locations.config_file()] = keep if keep < math.inf else None
        return limit

    def save(self) -> None:
        content = json.dumps(asdict(self)).encode() + b"\n"
        if read_or_none(file()) == content:
            return
        locations.make_private(conversations_folder())
        atomic.write(file(), content)

    @property
    def seconds(self) -> float:
        """The longest that any config asked for."""
        return max((math.inf if s is None else s for s in self.asked.values()), default=math.inf)

    def believes(self, now: float) -> bool:
        """A clock that has jumped a year ahead is believed only once that has lasted a week."""
        if self.trusted_time is not None and now > self.trusted_time + _LONGEST_PAUSE:
            self.jumped_to = min(now, self.jumped_to or now)
            if now < self.jumped_to + _DOUBT_LASTS:
                return False
        self.trusted_time = now
        self.jumped_to = None
        return True


def file() -> str:
    return f"{conversations_folder()}/limit.json"
