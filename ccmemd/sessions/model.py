"""What a source supplies. Nothing outside `sources/` knows an agent's files or formats."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, IntEnum, StrEnum, auto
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


class Opens(Enum):
    """The kind of turn that a record begins."""

    NOTHING = auto()
    PROMPT = auto()
    ASKED_COMPACTION = auto()  # the user typed `/compact`
    CONTINUATION = auto()  # the client went on by itself, perhaps from an earlier record


class ChainLink(NamedTuple):
    """A record's place, in a transcript whose records each name the one that they follow."""

    id: str
    parent: str  # empty if it follows none
    are_rewinds_announced: bool = False  # the client that wrote it announces each rewind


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
    link: ChainLink | None = None
    opens: Opens = Opens.NOTHING
    announces_rewind: bool = False  # the last branch that was begun is a rewind
    undoes: int = 0  # how many of the last turns it takes back, in a transcript without links
    is_rewound: bool = False  # set by `rewinds.py`: the user took its turn back
    starts_over: bool = False  # set by `rewinds.py`: the log is read from the top again


class EarlierPart(NamedTuple):
    """The start of another file, with which a conversation began."""

    path: str
    length: int  # in bytes, once decompressed


class Log(NamedTuple):
    """A file of JSON records: `.jsonl`, `.jsonl.zst`, or `.json` for a single one.

    A transcript has the `session` that its name suggests. Any other log, such as a prompt
    history, has none, and each of its facts names one. `read` keeps no state between records,
    so that reading can resume at any line.
    """

    path: str
    read: Callable[[Record], Fact | None]
    session: str = ""
    earlier: tuple[EarlierPart, ...] = ()  # read before the file itself, in this order
    replaces: tuple[str, ...] = ()  # the session's other files, which are not logs of their own


class Source(NamedTuple):
    agent: str  # in --agent, JSON, tags and the manifest
    label: str
    logs: Callable[[Sequence[str]], Iterable[Log]]  # given Claude Code's roots
