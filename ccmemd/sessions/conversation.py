"""One session's whole conversation, for `sessions ID`."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ..claude.resuming import Bookmark
from ..errors import Failure, explain
from ..index.read import Reader
from ..refresh.set_aside import set_aside_conversations
from ..text.display import printable
from ..text.remedy import Remedy
from ..text.times import iso
from . import catalog
from .catalog import LoggedSession
from .model import Log, Role, Turn
from .naming import session_named
from .reading import read_log
from .session import UNKNOWN, Session
from .sources import resume_command


class Conversation(NamedTuple):
    session: Session
    turns: list[Turn]

    def as_json(self) -> dict[str, object]:
        turns = [turn._asdict() | {"at": iso(turn.at)} for turn in self.turns]
        return self.session.as_json() | {"resume": resume_command(self.session), "turns": turns}


def conversation_named(reader: Reader | None, name: str) -> Conversation:
    """The standing turns, redacted, with its subagents' among them in the order of time."""
    found = _session_in_catalog(reader, name)
    if found.session.schema == UNKNOWN:
        raise Failure(f"{printable(found.session.file)} is in an unknown schema, and is not read")
    timed = []
    try:
        for log in (found.log, *found.subagents):
            at = 0.0
            for turn in _turns_in(log, found.session):
                at = max(at, turn.at or 0)  # so that a clock that was set back reorders nothing
                timed.append((at, turn))
    except OSError as error:
        raise Failure(f"cannot read {explain(error)}") from None
    timed.sort(key=lambda pair: pair[0])
    return Conversation(found.session, list(_with_each_report_once(turn for _, turn in timed)))


def _session_in_catalog(reader: Reader | None, name: str) -> LoggedSession:
    catalog.settle_copies(reader)
    found = {one.session.id: one for one in catalog.load(reader).found}
    aside = {copy.session for copy in set_aside_conversations()}
    session_id = session_named(name, found.keys() | aside)
    if session_id in aside:
        restore = Remedy("To bring it back", ("restore", "--session", session_id))
        raise Failure(f"the conversation of {printable(session_id)} is set aside", restore)
    return found[session_id]


def _turns_in(log: Log, session: Session) -> Iterator[Turn]:
    is_subagents = log.path != session.file
    speaker = Session("", "", "", session.schema, is_subagent=True) if is_subagents else session
    with read_log(log, Bookmark.of(os.stat(log.path))) as reading:
        for fact in reading.facts():
            turn = speaker.turn_in(fact)
            if turn and (log.session or fact.session == session.id):
                yield catalog.redacted(turn)


def _with_each_report_once(turns: Iterator[Turn]) -> Iterator[Turn]:
    """A subagent's last message is in its own transcript, and again in its session's."""
    reports = set()
    for turn in turns:
        if turn.role is not Role.SUBAGENT or turn.text not in reports:
            yield turn
        if turn.role is Role.SUBAGENT:
            reports.add(turn.text)
