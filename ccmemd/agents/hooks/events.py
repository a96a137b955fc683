"""The client's events, as the values that the parts of the hook work with."""

import os
from enum import Enum, auto
from typing import Any, NamedTuple

from ...claude.files import MEMORY_INDEX, as_text, is_note, is_note_name, list_files, read_or_none
from ...claude.text_file import plain
from ...locations import default_root
from ..store_paths import READER, WRITERS, store_holding

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Moment(Enum):
    START = auto()
    BEFORE_WRITE = auto()
    AFTER_WRITE = auto()
    AFTER_READ = auto()

    @property
    def event_name(self) -> str:
        if self is Moment.START:
            return "SessionStart"
        return "PreToolUse" if self is Moment.BEFORE_WRITE else "PostToolUse"


class Start(NamedTuple):
    """A session starts, or goes on after a resume, a compaction or /clear."""

    directory: str
    source: str | None
    session: str | None
    transcript: str | None = None

    @property
    def moment(self) -> Moment:
        return Moment.START

    @property
    def store(self) -> str:
        """The folder of the notes that the session loads."""
        from ...claude.settings import memory_folder_in_this_shell

        return memory_folder_in_this_shell(default_root(), os.path.realpath(self.directory))

    @property
    def key(self) -> str | None:
        """What two runs of the hook for this one event have in common."""
        return f"{self.session} {self.source}" if self.session else None


class Touch(NamedTuple):
    """A tool call that writes or reads one note. The texts have no BOM, and LF line ends."""

    moment: Moment
    store: str  # the store's folder
    note: str  # the path inside it
    old: str | None  # before the write, or None for a new note. For a Read, the same as `new`
    new: str
    directory: str  # where the session was started
    session: str | None
    call: str | None  # the id of the tool call
    agent: str | None = None  # the id of a subagent, which has a context of its own

    @property
    def path(self) -> str:
        return os.path.join(self.store, self.note)

    @property
    def is_memory_index(self) -> bool:
        return self.note == MEMORY_INDEX

    @property
    def key(self) -> str | None:
        """What two runs of the hook for this one event have in common."""
        return f"{self.call} {self.moment.name}" if self.call else None

    @property
    def store_folders(self) -> tuple[str, str]:
        return self.store, os.path.realpath(self.store)

    def notes_in_store(self) -> list[str]:
        """The notes that are on disk now, MEMORY.md among them."""
        return [file[0] for file in list_files(self.store).files if is_note(file)]

    def text_of(self, note: str) -> str | None:
        return _text_at(os.path.join(self.store, note))


def read_event(event: Any) -> Start | Touch | None:
    """The event in the client's JSON, or None if it is about no note. Bad input raises."""
    name = event.get("hook_event_name", Moment.START.event_name)
    if name == Moment.START.event_name:
        session = event.get("session_id")
        return Start(event["cwd"], event.get("source"), session, event.get("transcript_path"))
    moment = _moment_of(name, event.get("tool_name"))
    return _touch(moment, event) if moment else None


def _moment_of(name: str, tool: str) -> Moment | None:
    if name == Moment.BEFORE_WRITE.event_name and tool in WRITERS:
        return Moment.BEFORE_WRITE
    if name == Moment.AFTER_WRITE.event_name and tool in WRITERS:
        return Moment.AFTER_WRITE
    if name == Moment.AFTER_READ.event_name and tool == READER:
        return Moment.AFTER_READ
    return None


def _touch(moment: Moment, event: Any) -> Touch | None:
    asked = event["tool_input"]
    # `cwd` follows the session's shell, while its memory stays that of the folder it started in.
    directory = os.environ.get("CLAUDE_PROJECT_DIR") or event["cwd"]
    path = os.path.normpath(os.path.join(event["cwd"], asked["file_path"]))
    found = store_holding(path, directory)
    if found is None or not is_note_name(found.note):
        return None
    on_disk = _text_at(path)
    old = new = on_disk
    if moment is Moment.BEFORE_WRITE:
        new = _text_after(asked, on_disk)
    elif moment is Moment.AFTER_WRITE:
        original = event["tool_response"].get("originalFile")
        old = None if original is None else plain(original)
    if new is None:
        return None
    session = event.get("session_id")
    call = event.get("tool_use_id")
    agent = event.get("agent_id")
    return Touch(moment, found.store, found.note, old, new, directory, session, call, agent)


def _text_at(path: str) -> str | None:
    content = read_or_none(path, follow=True)
    return None if content is None else plain(as_text(content))


def _text_after(asked: Any, old: str | None) -> str:
    """The text that a Write or an Edit would leave."""
    if "content" in asked:
        return plain(asked["content"])
    replaced = plain(asked["old_string"])
    replacement = plain(asked["new_string"])
    if not replaced or old is None:
        return replacement
    if replaced not in old:
        # The client takes straight quotation marks for curly ones.
        start = old.translate(_STRAIGHT_QUOTES).find(replaced.translate(_STRAIGHT_QUOTES))
        if start < 0:
            return f"{old}\n{replacement}"  # wherever the client puts it, this much is added
        replaced = old[start : start + len(replaced)]
    return old.replace(replaced, replacement, -1 if asked.get("replace_all") else 1)
