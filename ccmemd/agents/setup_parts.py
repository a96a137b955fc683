"""The parts of ccmemd that `setup` connects, and the states that each can be in."""

from enum import StrEnum
from typing import NamedTuple

from ..text.remedy import Remedy


class SetupPart(StrEnum):
    SERVICE = "service"
    CLAUDE = "claude"
    CODEX = "codex"
    MEANING = "meaning"
    RELINK = "relink"


class SetupState(StrEnum):
    ON = "on"
    OFF = "off"
    INCOMPLETE = "incomplete"
    UNAVAILABLE = "unavailable"  # something else must be installed first


class PartStatus(NamedTuple):
    part: SetupPart
    state: SetupState
    detail: str

    @property
    def remedy(self) -> Remedy:
        """The command that connects the part. It is empty if there is nothing to run."""
        if self.state in (SetupState.ON, SetupState.UNAVAILABLE):
            return Remedy()
        if self.part is SetupPart.SERVICE:
            return Remedy.run("service", "install")
        return Remedy.run("setup", self.part)

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"command": self.remedy.command}
