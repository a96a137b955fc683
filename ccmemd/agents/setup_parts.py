"""The parts of ccmemd that `setup` switches on and off, and what it would do to one."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from ..errors import Failure
from ..text.remedy import Advice

if TYPE_CHECKING:
    from ..plans.plan import Plan


class SetupPart(StrEnum):
    SERVICE = "service"
    CLAUDE = "claude"
    CODEX = "codex"
    RELINK = "relink"
    CONVERSATIONS = "conversations"
    MEANING = "meaning"


class SetupState(StrEnum):
    ON = "on"
    OFF = "off"
    INCOMPLETE = "incomplete"
    UNAVAILABLE = "unavailable"  # something else must be done first


class PartProposal(NamedTuple):
    """How a part stands, and what `setup` would do about it. Making one changes nothing."""

    part: SetupPart
    state: SetupState
    sentence: str  # what will be so afterwards, or why nothing is done
    places: Sequence[str] = ()  # the files that are changed or kept
    warnings: Sequence[Advice] = ()
    add_steps: "Callable[[Plan], None] | None" = None  # its changes to the user's files
    finish: Callable[[], None] | None = None  # what no plan can do; it runs after the plan
    failure: Failure | None = None  # why nothing could be proposed

    @property
    def is_change(self) -> bool:
        return bool(self.add_steps or self.finish)

    def as_json(self) -> dict[str, object]:
        is_to_set_up = self.state in (SetupState.OFF, SetupState.INCOMPLETE)
        return {
            "part": self.part,
            "state": self.state,
            "detail": self.sentence,
            "command": ["ccmemd", "setup", self.part] if is_to_set_up else None,
        }
