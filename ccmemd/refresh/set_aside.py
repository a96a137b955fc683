"""The kept conversations whose transcripts went early, listed without opening any."""

import contextlib
import os
from typing import NamedTuple

from .. import locations
from ..text.times import DAY

SET_ASIDE_FOR = 30 * DAY


class SetAside(NamedTuple):
    session: str
    file: str
    since: float

    @property
    def erased_at(self) -> float:
        return self.since + SET_ASIDE_FOR


def conversations_folder() -> str:
    return os.path.join(locations.data_folder(), "conversations")


def folder() -> str:
    return f"{conversations_folder()}/aside"


def kept_folder() -> str:
    """The copies in this folder are recalled in place of their transcripts."""
    return f"{conversations_folder()}/kept"


def session_of(file: str) -> str:
    """The id of the session of which this file is a copy."""
    return os.path.basename(file).removesuffix(".jsonl")


def set_aside_conversations() -> list[SetAside]:
    """The copies that are set aside, oldest first. A file's time says since when."""
    found = []
    with contextlib.suppress(OSError), os.scandir(folder()) as entries:
        for entry in entries:
            if entry.name.endswith(".jsonl") and not entry.name.startswith("."):
                with contextlib.suppress(OSError):
                    session = session_of(entry.name)
                    found.append(SetAside(session, entry.path, entry.stat().st_mtime))
    return sorted(found, key=lambda copy: copy.since)
