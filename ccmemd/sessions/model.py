"""What a source supplies, and the turns that are made of it.

Nothing outside `sources/` knows an agent's files or formats.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, IntEnum, StrEnum, auto
from typing import NamedTuple

from ..claude.jsonl import Record


class Role(StrEnum):
    USER = "user"
    AGENT = "agent"
    SUMMARY = "summary"  # written by the agent when it compacted the conversation
    SUBAGENT = "subagent"
    PLAN = "plan"  # which the agent put to the user
    COMMAND = "command"
    EDIT = "edit"
    ERROR = "error"
    OUTPUT = "output"


# What the user and the agent said to each other, as opposed to the work.
DIALOGUE = frozenset({Role.USER, Role.AGENT, Role.SUMMARY})


class Turn(NamedTuple):
    """One thing that was said or done.

    Role           text              detail
    command        the command line  the agent's description of it
    edit           the file's path   the start of the new text, and the names that the rest declares
    error, output  an excerpt        the command line, or the tool and its target
    """

    role: Role
    at: float | None
    text: str
    detail: str = ""


class TitleOrigin(IntEnum):
    """Where a title came from. The highest wins."""

    NONE = 0
    COMMAND = 1
    PROMPT = 2
    GENERATED = 3
    CHOSEN = 4


class Opens(Enum):
    """The kind of exchange that a record begins."""

    NOTHING = auto()
    PROMPT = auto()
    ASKED_COMPACTION = auto()  # the user typed `/compact`
    CONTINUATION = auto()  # the client went on by itself, perhaps from an earlier record


class ChainLink(NamedTuple):
    """A record's place, in a transcript whose records each name the one that they follow."""

    id: str
    parent: str  # empty if it follows none
    are_rewinds_announced: bool = False  # the client that wrote it announces each rewind


class CallKind(Enum):
    COMMAND = auto()
    EDIT = auto()
    LOOKUP = auto()  # a search, a fetch or an MCP tool, of which only the output matters
    DELEGATION = auto()  # its result is a subagent's report
    PLAN = auto()
    POLL = auto()  # asks for more output of a command that is still running
    TYPING = auto()  # into such a command


class EditedFile(NamedTuple):
    path: str
    new_text: str


class ToolCall(NamedTuple):
    id: str
    kind: CallKind
    subject: str = ""  # the command line, the plan, the tool and its target, or the polled job
    description: str = ""
    files: tuple[EditedFile, ...] = ()
    workdir: str = ""  # where it ran, if the call says so
    is_private: bool = False  # its output may be a secret


class CallOutcome(Enum):
    SUCCEEDED = auto()
    FAILED = auto()
    REFUSED = auto()  # by the user, a rule or the client, so it never ran


class ToolResult(NamedTuple):
    call: str
    outcome: CallOutcome
    text: str
    job: str = ""  # set if the command runs on, and can be polled by this name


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
    detail: str = ""
    calls: tuple[ToolCall, ...] = ()
    results: tuple[ToolResult, ...] = ()
    folders: tuple[str, ...] = ()  # in which it read files. A reading gives each a fact of its own
    store: str = ""  # the folder of the project's memory that the session was told of
    remote: str = ""  # of its repository, as `host/path`
    is_headless: bool = False  # on a header: a program started the session
    is_subagent: bool = False  # on a header: the "user" of this session is another agent
    parent: str = ""  # on a subagent's header: the session that it worked for
    link: ChainLink | None = None
    opens: Opens = Opens.NOTHING
    announces_rewind: bool = False  # the last branch that was begun is a rewind
    undoes: int = 0  # how many of the last exchanges it takes back, in a transcript without links
    is_damaged: bool = False  # stands for a record that could not be read
    is_taken_back: bool = False  # set by `reading.py`: it was rewound, or is a call that never ran


class EarlierFile(NamedTuple):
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
    is_subagents: bool = False
    earlier: tuple[EarlierFile, ...] = ()  # read before the file itself, in this order
    replaces: tuple[str, ...] = ()  # the session's other files, which are not logs of their own


class Source(NamedTuple):
    agent: str  # in --agent, JSON, tags and the manifest
    label: str
    # Given Claude Code's roots, and a list to which it adds the folders that it cannot read.
    logs: Callable[[Sequence[str], list[OSError]], Iterable[Log]]
    resume: tuple[str, ...] = ()  # the command that opens a session again, before its id
