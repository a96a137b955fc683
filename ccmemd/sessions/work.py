"""The turns that tool calls make: commands, edits, errors, and excerpts of output.

All text is redacted before it is cut, since half a secret would not be recognised.
"""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from .. import secrets
from ..claude import fields
from ..claude.jsonl import Record
from ..secrets import command_lines
from ..secrets.conversations import redact
from . import credential_files
from .credential_files import WITHHELD
from .model import CallKind, CallOutcome, Fact, Role, ToolCall, ToolResult

# The turns that come out of here redacted. Prose is left whole, since `sync` counts its secrets.
REDACTED_ROLES = frozenset({Role.COMMAND, Role.EDIT, Role.ERROR, Role.OUTPUT})
_LONGEST_COMMAND = 1000
_LONGEST_DESCRIPTION = 200
_LONGEST_NEW_TEXT = 400
# How many characters of an output's head and of its tail are kept.
_EXCERPTS = {Role.ERROR: (400, 200), Role.OUTPUT: (300, 300)}
# How far beyond a cut the text is redacted, so that a secret which lies across it is whole.
_MARGIN = 400
_MARGIN_FOR_KEYS = 8000
_LONG_SECRET = re.compile(r"-----[BE]|(?<![\w+/-])[\w+/-]{60}")
_IN_A_SECRET = string.ascii_letters + string.digits + "+/=._-"
_MOST_OPEN_CALLS = 100
_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_OWN_COMMAND = re.compile(r"ccmemd[\"']? +[a-z-]")
_QUOTING_COMMANDS = re.compile(r"ccmemd\b[^\n;&|]{0,200} (?:recall|search|forget)\b")
_DECLARED = re.compile(
    r"\n[ \t]{0,8}(?:(?:export|default|pub|public|private|static|async|abstract) ){0,3}"
    r"(?:def|defp|defmodule|class|struct|enum|interface|type|trait|fn|func|function) ([\w.]{2,80})"
    r"|\n(?:export )?(?:const|let) (\w{2,80})"
)
_EXIT_CODE = re.compile(r"Exit code:? -?\d+")


class WorkFact(NamedTuple):
    call: str
    fact: Fact


class _OpenCall(NamedTuple):
    kind: CallKind
    label: str
    is_private: bool  # it names a credentials file, or stores or prints a secret
    offsets: tuple[int, ...]  # of the records from which it can be known again


class CallFollower:
    """Follows the calls of one log to their results."""

    def __init__(self) -> None:
        self._open: dict[str, _OpenCall] = {}  # by call, or by job
        # Refused commands and failed edits, each by its id and the offset of its record.
        self.never_happened: set[tuple[str, int]] = set()

    @property
    def open_offsets(self) -> list[int]:
        """Where the records begin that a later reading must `take` again before it goes on."""
        return sorted({offset for call in self._open.values() for offset in call.offsets})

    def take(self, record: Fact, offset: int) -> list[WorkFact]:
        """The turns that a record's calls and results make, each as a fact."""
        made = []
        for call in record.calls:
            for role, text, detail in self._begin(call, offset):
                made.append((call.id, role, text, detail))
        for result in record.results:
            for role, text, detail in self._finish(result, offset):
                made.append((result.call, role, text, detail))
        while len(self._open) > _MOST_OPEN_CALLS:
            del self._open[next(iter(self._open))]
        return [
            WorkFact(call, Fact(at=record.at, cwd=record.cwd, role=role, text=text, detail=detail))
            for call, role, text, detail in made
            if text
        ]

    def _begin(self, call: ToolCall, offset: int) -> Iterator[tuple[Role, str, str]]:
        if call.kind is CallKind.PLAN:
            yield Role.PLAN, call.subject, ""
            return
        if call.kind is CallKind.TYPING:
            # What is typed into a running shell may read any file, so its output ends here.
            self._open.pop(_job_key(call.subject), None)
            return
        if call.kind is CallKind.POLL:
            job = self._open.get(_job_key(call.subject))
            if job:
                self._open[call.id] = job._replace(offsets=(*job.offsets[:2], offset))
            return
        subject = call.subject
        private_files = credential_files.named_in(subject)
        if call.kind is CallKind.COMMAND and private_files:
            subject = credential_files.without_written_content(subject, private_files)
        elif call.kind is CallKind.COMMAND:
            subject = credential_files.without_stored_secret(subject)
        is_private = call.is_private or bool(private_files) or subject != call.subject
        if call.kind is CallKind.COMMAND:
            is_private = is_private or command_lines.prints_secrets(subject)
        line = _start_of(subject, _LONGEST_COMMAND)
        if call.kind is CallKind.COMMAND and _OWN_COMMAND.search(subject):
            # What ccmemd is asked and answers quotes other sessions, and would outlast `forget`.
            if not _QUOTING_COMMANDS.search(subject):
                yield Role.COMMAND, line, ""
            return
        self._open[call.id] = _OpenCall(call.kind, line, is_private, (offset,))
        if call.kind is CallKind.COMMAND:
            description = call.description if subject == call.subject else ""
            yield Role.COMMAND, line, _start_of(description, _LONGEST_DESCRIPTION)
        for path, new_text in call.files:
            gist = "" if credential_files.is_credentials_file(path) else _gist_of(new_text)
            yield Role.EDIT, secrets.redact(path)[:_LONGEST_COMMAND], gist

    def _finish(self, result: ToolResult, offset: int) -> Iterator[tuple[Role, str, str]]:
        """A result whose call is unknown is left out, since it may be of any file."""
        call = self._open.pop(result.call, None)
        if not call:
            return
        has_failed = result.outcome is CallOutcome.FAILED
        if result.outcome is CallOutcome.REFUSED or (has_failed and call.kind is CallKind.EDIT):
            self.never_happened.add((result.call, call.offsets[0]))
            return
        if result.job and _job_key(result.job) not in self._open:
            self._open[_job_key(result.job)] = call._replace(offsets=(*call.offsets, offset))
        if call.kind is CallKind.DELEGATION:
            yield Role.SUBAGENT, "" if has_failed else result.text.strip(), ""
        elif call.is_private and has_failed:
            exit_code = _EXIT_CODE.match(result.text)
            yield Role.ERROR, f"{exit_code[0]}\n{WITHHELD}" if exit_code else WITHHELD, call.label
        elif not call.is_private and call.kind is not CallKind.EDIT:
            role = Role.ERROR if has_failed else Role.OUTPUT
            yield role, _excerpt(result.text, *_EXCERPTS[role]), call.label


def lookup(call: str, tool: str, arguments: Record) -> ToolCall:
    """A search, a fetch or a call of an MCP tool, known by the values of its arguments.

    Without its name a value is not recognised as a password. So if an MCP call speaks of one
    anywhere, as in filling a form, its arguments and its output are left out.
    """
    if "__" in tool and command_lines.speaks_of_a_secret(f"{tool} {arguments}"):
        return ToolCall(call, CallKind.LOOKUP, tool, is_private=True)
    return ToolCall(call, CallKind.LOOKUP, " ".join([tool, *fields.texts_in(arguments)]))


def _job_key(job: str) -> str:
    return f"job {job}"


def _redacted(text: str) -> str:
    return command_lines.without_credentials(redact(text).text).strip()


def _redacted_start(text: str, length: int) -> str:
    """Redacting shortens a text, which can bring its end into view. So no half word ends it."""
    return _redacted(text if len(text) <= length else text[:length].rstrip(_IN_A_SECRET))


def _redacted_end(text: str, length: int) -> str:
    """It begins with a whole line if it can, since a value needs the name before it."""
    end = text[-length:]
    _, _, whole_lines = end.partition("\n")
    return _redacted(whole_lines if whole_lines.strip() else end.lstrip(_IN_A_SECRET))


def _start_of(text: str, length: int) -> str:
    text = _redacted_start(text, length + _margin(text, length))
    return text if len(text) <= length else f"{_head(text, length)}…"


def _gist_of(new_text: str) -> str:
    """The start of an edit's new text, and then the names that the rest of it declares."""
    start = _start_of(new_text, _LONGEST_NEW_TEXT)
    declarations = _DECLARED.finditer(new_text, _LONGEST_NEW_TEXT // 2)
    names = dict.fromkeys(found[1] or found[2] for found in declarations)
    later = " ".join(name for name in names if name not in start)
    return f"{start}\n{_start_of(later, _LONGEST_NEW_TEXT)}" if later else start


def _excerpt(output: str, head: int, tail: int) -> str:
    """The head and the tail of an output, cut at the ends of lines where there are any."""
    if "\x1b" in output:
        output = _TERMINAL_CODE.sub("", output)
    output = credential_files.without_quoted_content(output)
    head_with_margin = head + _margin(output, head)
    tail_with_margin = tail + _margin(output, len(output) - tail)
    if len(output) > head_with_margin + tail_with_margin:
        start = _redacted_start(output, head_with_margin)
        end = _redacted_end(output, tail_with_margin)
    else:
        start = end = _redacted(output)
        if len(start) <= head + tail:
            return start
    return f"{_head(start, head)}\n…\n{_tail(end, tail)}"


def _margin(text: str, cut: int) -> int:
    """Redacting takes most of a reading's time, so it goes far only where a key may be."""
    may_be_key = _LONG_SECRET.search(text, max(0, cut - _MARGIN), max(0, cut + _MARGIN))
    return _MARGIN_FOR_KEYS if may_be_key else _MARGIN


def _head(text: str, length: int) -> str:
    cut = text.rfind("\n", length // 2, length + 1)
    return text[: cut if cut > 0 and len(text) > length else length].rstrip()


def _tail(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text.find("\n", len(text) - length - 1, len(text) - length // 2)
    return text[cut + 1 if cut >= 0 else -length :]
