"""What the passages of a turn or a note say."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import notes as note_format
from ..claude.files import as_text, in_utf8
from ..search import fts
from ..search.searched_notes import AgentNote
from ..secrets.conversations import redact
from ..sessions.model import Role, Turn
from ..sessions.session import Session
from ..text.chunking import chunks
from ..text.display import shorten

NOTE = "note"  # the role of a note's passages
_NOTE_LENGTH = 700
_LENGTH = 350  # short, so that a page has room for many
_KEPT_WHOLE = 450
_LONGEST_TITLE = 200
_LONGEST_COMMAND = 500
_LONGEST_CALL = {Role.ERROR: 300, Role.OUTPUT: 100}  # where it introduces its result
_SHOWN_OF_AN_EDIT = 100
_DESCRIBED = "  # "
_HEADING = re.compile(r"(?m)^(?:#{1,6} |\*\*)(.{1,100})$")
_RULE = re.compile(r"([-=_*~#.─━═—])\1{7,}")


class Draft(NamedTuple):
    """A passage before it is stored."""

    role: str
    text: str
    context: str = ""  # searched with the text, but not printed
    labels: str = ""  # the same, and no part of its meaning either
    continues: bool = False  # it is more of the same message as the one before


def of_note(note: AgentNote) -> Iterator[Draft]:
    text = redact(as_text(in_utf8(note.read() or b"")).replace("\r\n", "\n")).text
    parsed = note_format.parse(text)
    title = redact(note_format.title(note.file, text)).text[:_LONGEST_TITLE]
    for piece in chunks(f"{parsed.description or ''}\n\n{parsed.body.strip()}", _NOTE_LENGTH):
        yield Draft(NOTE, piece, title)


def of_turn(turn: Turn, project: str | None) -> Iterator[Draft]:
    """The passages of a turn, which the catalog has redacted."""
    if turn.role is Role.COMMAND:
        description = _DESCRIBED + " ".join(turn.detail.split()) if turn.detail else ""
        yield Draft(turn.role, shorten(turn.text, _LONGEST_COMMAND) + description)
    elif turn.role is Role.EDIT:
        yield _of_edit(_inside(project, turn.text), " ".join(turn.detail.split()))
    elif turn.role in (Role.ERROR, Role.OUTPUT):
        yield of_result(turn, turn.detail)
    else:
        yield from _of_prose(turn.role, _with_short_rules(turn.text))


def as_opening(first: Draft, session: Session) -> Draft:
    """A session's first passage, which is also found by its agent and its project's folder."""
    agent = session.agent.partition("-")[0]
    folder = redact(os.path.basename(session.project or "")).text
    return first._replace(labels=f"{agent} {folder}")


def of_result(turn: Turn, call: str) -> Draft:
    """The passage of an error or an output, whose first line is the call that it answers."""
    spaced = (" ".join(line.split()) for line in _with_short_rules(turn.text).splitlines())
    lines = list(filter(None, spaced))
    command, _, description = call.partition(_DESCRIBED)
    heading = shorten(command, _LONGEST_CALL[turn.role])
    return Draft(turn.role, "\n".join([heading, *lines]), description)


def is_call_of(result: Turn, command: str) -> bool:
    """Whether a command's passage is of the call that an error or an output answers."""
    line = fts.normalised(shorten(result.detail, _LONGEST_COMMAND))  # as a passage is stored
    return command == line or command.startswith(line + _DESCRIBED)


def file_of(edit: str) -> str:
    """The path with which an edit's passage begins."""
    return edit.partition(_DESCRIBED)[0]


def _of_prose(role: Role, text: str) -> Iterator[Draft]:
    """A message in pieces, each of which is also found by the heading that it stands under."""
    heading = ""
    pieces = chunks(text, _LENGTH if len(text) > _KEPT_WHOLE else _KEPT_WHOLE)
    for number, piece in enumerate(pieces):
        yield Draft(role, piece, "" if _HEADING.match(piece) else heading, continues=number > 0)
        for found in _HEADING.finditer(piece):
            heading = found[1]


def _of_edit(path: str, new_text: str) -> Draft:
    if not new_text:
        return Draft(Role.EDIT, path)
    shown = shorten(new_text, _SHOWN_OF_AN_EDIT)
    return Draft(Role.EDIT, path + _DESCRIBED + shown, new_text.removeprefix(shown.rstrip("…")))


def _with_short_rules(text: str) -> str:
    """The text without long ruled lines, which say nothing and can cost a token a character."""
    return _RULE.sub(r"\1\1\1", text)


def _inside(project: str | None, path: str) -> str:
    """The path from the project's folder, which the page names once, if it lies below that."""
    if project and len(project) > 1 and path.startswith((f"{project}/", f"{project}\\")):
        return path[len(project) + 1 :]
    return path
