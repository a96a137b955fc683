"""What a look at a workspace answers."""

from enum import StrEnum
from typing import NamedTuple

from .cited import Thing


class ThingFate(NamedTuple):
    """What became of a thing. Without a commit, it is a path that is gone from the disk only."""

    file: str  # the path that it had, or the file that defined it
    commit: str | None = None
    at: int | None = None
    new_name: str | None = None


class Obstacle(StrEnum):
    """Why a look stopped early."""

    LONG_HISTORY = "long history"  # the next look reads on
    LARGE_TREE = "large tree"  # the files of HEAD could not be searched in time
    OUT_OF_REACH = "out of reach"  # some commits are too old or too large ever to be read


class Shortfall(NamedTuple):
    obstacle: Obstacle
    commits_read: int


class WorkspaceLook(NamedTuple):
    fates: dict[Thing, ThingFate]  # of the things that are lost
    shortfall: Shortfall | None = None
