"""What a source supplies. Nothing outside `sources/` knows an agent's files or formats."""

from collections.abc import Callable, Collection, Iterable, Sequence
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

Record = dict[str, Any]


class Role(StrEnum):
    USER = "user"
    AGENT = "agent"
    SUMMARY = "summary"  # written by the agent when it compacted the conversation


class TitleOrigin(IntEnum):
    """Where a title came from. The highest wins."""

    NONE = 0
    COMMAND = 1
    PROMPT = 2
    GENERATED = 3
    CHOSEN = 4


class Fact(NamedTuple):
    """What one record says about a session. Any part may be missing."""

    session: str = ""
    schema: str = ""  # set by a record that proves the file's format
    at: float | None = None
    cwd: str | None = None
    title: str = ""
    naming: TitleOrigin = TitleOrigin.NONE
    role: Role | None = None
    text: str = ""
    is_subagent: bool = False  # on a header: the "user" of this session is another agent
    is_damaged: bool = False  # stands for a record that could not be read


class Log(NamedTuple):
    """A file of JSON records: `.jsonl`, `.jsonl.zst`, or `.json` for a single one.

    A transcript has the `session` that its name suggests. Any other log, such as a prompt
    history, has none, and each of its facts names one. `read` keeps no state between records,
    so that reading can resume at any line.
    """

    path: str
    read: Callable[[Record], Fact | None]
    session: str = ""
    is_watched: bool = False  # a change to it is known without a look, beside a daemon


class Source(NamedTuple):
    agent: str  # in --agent, JSON, tags and the manifest
    label: str
    logs: Callable[[Sequence[str]], Iterable[Log]]  # given Claude Code's roots
    # The same, but of the watched logs only those that are among some paths or in a folder that is.
    logs_among: Callable[[Sequence[str], Collection[str]], Iterable[Log]] | None = None
