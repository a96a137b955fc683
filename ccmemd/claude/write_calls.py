"""The Write and Edit calls in a transcript, and the prompts that led to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from . import fields, jsonl, prompts, tool_calls
from .jsonl import Record
from .names import as_path, typed_path
from .stamps import unstamped

_WRITERS = ("Write", "Edit", "MultiEdit")
_MOST_PROMPTS = 200
_MOST_UNANSWERED = 50
_USER = re.compile(rb'"type": ?"user"|queued_command')


class WriteCall(NamedTuple):
    """A call that succeeded. Its file was written between the two times."""

    id: str
    started: float
    finished: float
    position: int
    prompt_position: int  # -1 if no prompt came before it


@dataclass
class TranscriptOutline:
    """Where things lie in a transcript. It is saved between readings, so it holds no text."""

    calls: list[Any] = field(default_factory=list)  # the fields of each WriteCall
    unanswered: dict[str, Any] = field(default_factory=dict)
    prompts: list[Any] = field(default_factory=list)  # time and position
    titles: dict[str, int] = field(default_factory=dict)
    began: float = 0

    def extend(self, stream: IO[bytes], offset: int) -> Iterator[tuple[int]]:
        """Take in the whole lines from an offset on, yielding each new offset to `LogReader`."""
        for line, end in jsonl.read_lines(stream, offset):
            if end > offset and self._may_matter(line):
                for record, _ in jsonl.records_in(line):
                    self._take(record or {}, offset)
            offset = end
            yield (offset,)

    def prompt_before(self, moment: float) -> int:
        """The position of the last prompt up to a moment, or -1."""
        return next((position for at, position in reversed(self.prompts) if at <= moment), -1)

    def _may_matter(self, line: bytes) -> bool:
        """Whether a line is worth parsing. Most are long and of no use here."""
        if line.startswith(b'{"type":"api-request'):
            return False
        if b'"tool_result"' in line:
            return any(call.encode(errors="replace") in line for call in self.unanswered)
        return b'"file_path"' in line or b'-title"' in line or bool(_USER.search(line))

    def _take(self, record: Record, position: int) -> None:
        kind = record.get("type")
        at = _moment(record)
        replies = tool_calls.replies_in(record) if kind == "user" else []
        self.began = self.began or at
        if isinstance(kind, str) and kind in prompts.TITLE_KEYS:
            self.titles[kind] = position
        elif kind == "assistant":
            for use in tool_calls.uses_in(record):
                if use.tool in _WRITERS and use.id:
                    prompt = self.prompts[-1][1] if self.prompts else -1
                    self.unanswered[use.id] = at, position, prompt
            self.unanswered = dict(list(self.unanswered.items())[-_MOST_UNANSWERED:])
        elif replies:
            for reply in replies:
                self._take_reply(reply, at)
        elif _typed(record):
            self.prompts = [*self.prompts[-_MOST_PROMPTS:], (at, position)]

    def _take_reply(self, reply: tool_calls.ToolReply, at: float) -> None:
        asked = self.unanswered.pop(reply.call, None)
        if asked and at and not reply.is_error:
            started, position, prompt_position = asked
            self.calls.append(WriteCall(reply.call, started, at, position, prompt_position))


class WriteRequest(NamedTuple):
    """What a call asked for."""

    session: str
    is_subagents: bool
    directory: str | None
    path: str
    content: str | None  # of a Write
    edits: list[tuple[str, str, bool]]  # old text, new text, and whether to replace all

    def gives_exactly(self, before: str | None, after: str) -> bool:
        """Whether the call turns the one text into the other, stamps aside."""
        text = before if self.content is None else self.content
        if text is None:
            return False
        text = _plain(text)
        for old, new, everywhere in self.edits:
            if old not in text:
                return False
            text = text.replace(old, new, -1 if everywhere else 1)
        return unstamped(text) == unstamped(after)

    def could_give(self, after: str) -> bool:
        """Whether a text fits the call, given that the client may rewrite its frontmatter."""
        if self.content is not None:
            return unstamped(self.content)[1] == unstamped(after)[1]
        lines = self.edits[-1][1].splitlines()
        kept = (line.strip() for line in lines if not line.lstrip().startswith("modified:"))
        return all(line in after for line in kept)


def request_of(stream: IO[bytes], call: WriteCall) -> WriteRequest | None:
    for record in _records_at(stream, call.position):
        for use in tool_calls.uses_in(record):
            if use.id == call.id:
                return _request(record, use.arguments)
    return None


def prompt_at(stream: IO[bytes], position: int) -> tuple[str, float]:
    """The text and the time of the prompt at a position."""
    found = ((_typed(record), _moment(record)) for record in _records_at(stream, position))
    return next((one for one in found if one[0]), ("", 0))


def title_of(stream: IO[bytes], outline: TranscriptOutline) -> str:
    for kind, key in prompts.TITLE_KEYS.items():
        for record in _records_at(stream, outline.titles.get(kind, -1)):
            title = record.get(key)
            if isinstance(title, str) and title.strip():
                return title
    return ""


def _request(record: Record, asked: Record) -> WriteRequest | None:
    directory = as_path(record.get("cwd"))
    path = asked.get("file_path")
    content = asked.get("content")
    listed = asked.get("edits")
    edits = [
        (_plain(one["old_string"]), _plain(one["new_string"]), bool(one.get("replace_all")))
        for one in (listed if isinstance(listed, list) else [asked])
        if isinstance(one, dict)
        and all(isinstance(one.get(key), str) for key in ("old_string", "new_string"))
    ]
    content = content if isinstance(content, str) else None
    if not isinstance(path, str) or (content is None and not edits):
        return None
    path = typed_path(path, directory or "")
    session = record.get("sessionId")
    session = session if isinstance(session, str) and session.isprintable() else ""
    is_subagents = bool(record.get("isSidechain"))
    return WriteRequest(session, is_subagents, directory, path, content, edits) if path else None


def _records_at(stream: IO[bytes], position: int) -> list[Record]:
    if position < 0:
        return []
    stream.seek(position)
    line, _ = next(jsonl.read_lines(stream, position), (b"", 0))
    return [record for record, _ in jsonl.records_in(line) if record]


def _typed(record: Record) -> str:
    """The user's own words, if this record is a prompt."""
    if prompts.is_aside(record) or record.get("isCompactSummary"):
        return ""
    return prompts.own_words(prompts.prompt_texts(record))


def _moment(record: Record) -> float:
    return fields.moment(record.get("timestamp")) or 0


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")
