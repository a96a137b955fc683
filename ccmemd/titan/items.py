"""A session or a note on its way into Titan."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from .. import secrets
from ..claude import fields
from ..claude import notes as note_format
from ..claude.files import as_text
from ..claude.jsonl import Record
from ..claude.resuming import Bookmark
from ..disk.digests import digest_of
from ..search.searched_notes import AgentNote
from ..secrets.conversations import redact
from ..sessions.catalog import LoggedSession
from ..sessions.logs import open_log
from ..sessions.model import DIALOGUE, Role
from ..sessions.reading import read_log
from ..text.display import shorten
from ..text.times import iso
from .distiller import Distiller, distil_note
from .findings import SyncFinding
from .manifest import ImportStatus

NOTE = "note"
_MANY_SECRETS = 5
_LARGE_SHARE = 0.2
_SSH_FOLDER = re.compile(r"/\.ssh(/|$)")

Message = tuple[Role, str]


@dataclass
class SyncItem:
    agent: str
    id: str
    file: str
    project: str | None
    title: str
    at: float | None
    schema: str
    signal: str = "high"
    found: LoggedSession | None = None  # for a session
    fingerprint: str = ""
    findings: list[SyncFinding] = field(default_factory=list)
    redactions: Counter[str] = field(default_factory=Counter)
    length: int = 0
    removed: int = 0

    @property
    def is_note(self) -> bool:
        return self.found is None

    @property
    def is_secret_heavy(self) -> bool:
        is_dense = self.removed >= self.length * _LARGE_SHARE
        is_in_ssh = bool(_SSH_FOLDER.search(self.project or ""))
        return is_in_ssh or (self.redactions.total() >= _MANY_SECRETS and is_dense)

    def redacted(self, text: str) -> str:
        """The text without its secrets, which are counted."""
        result = redact(text)
        self.redactions.update(result.kinds)
        self.length += len(text)
        self.removed += result.removed
        return result.text

    def manifest_line(
        self, status: ImportStatus, notes: str = "", cluster: str | None = None
    ) -> Record:
        is_sent = status in (ImportStatus.CLUSTER, ImportStatus.SINGLE, ImportStatus.FAILED)
        return {
            "source_agent": self.agent,
            "session_id": self.id,
            "session_file": self.file,
            "fingerprint": self.fingerprint,
            "project": self.project,
            "thread_name": "" if status == ImportStatus.SECRET_HEAVY else self.title,
            "timestamp": iso(self.at),
            "schema_family": self.schema,
            "signal_quality": self.signal,
            "titan_method": "store_trace_packet" if is_sent else None,
            "status": status,
            "cluster": cluster,
            "notes": notes,
        }


def of_note(note: AgentNote, content: bytes) -> SyncItem:
    """Its id follows its content, so that an edited note is imported again."""
    digest = digest_of(os.fsencode(note.path) + b"\0" + content)
    item_id = f"note-{digest[:16]}"
    path = f"{note.folder}/{secrets.redact(note.file)}"
    item = SyncItem(note.agent, item_id, path, note.project, "", note.modified_at, NOTE)
    item.fingerprint = f"sha256:{digest_of(content)}"
    text = item.redacted(as_text(content).replace("\r\n", "\n"))
    name = redact(fields.text(note.file)).text
    item.title = shorten(note_format.title(name, text), 80)
    item.findings = distil_note(name, text)
    return item


class Conversations:
    """Reads sessions' messages. A prompt history is read once, for all the sessions in it."""

    def __init__(self) -> None:
        self._histories: dict[str, dict[str, list[Message]]] = {}

    def item(self, found: LoggedSession) -> SyncItem:
        """Raises OSError if the session cannot be read."""
        s = found.session
        item = SyncItem(
            s.agent, s.id, s.file, s.project, s.title, s.ended_at, s.schema, s.signal, found
        )
        if s.has_transcript:
            with open_log(s.file) as stream:
                digest = hashlib.file_digest(stream, "sha256")  # type: ignore[call-overload]
        else:
            # The file holds other sessions too, so only this one's prompts can identify it.
            prompts = [s.id, *(text for _, text in self.messages(found))]
            digest = hashlib.sha256("\0".join(prompts).encode())
        item.fingerprint = f"sha256:{digest.hexdigest()}"
        return item

    def distil(self, item: SyncItem) -> None:
        distiller = Distiller()
        for role, text in self.messages(item.found) if item.found else ():
            distiller.hear(role, item.redacted(text))
        item.findings = distiller.findings()

    def messages(self, found: LoggedSession) -> Iterator[Message]:
        """Not yet redacted."""
        if found.session.has_transcript:
            return (message for _, message in _read(found))
        if found.log.path not in self._histories:
            by_session: dict[str, list[Message]] = {}
            for name, message in _read(found):
                by_session.setdefault(name, []).append(message)
            self._histories[found.log.path] = by_session
        return iter(self._histories[found.log.path].get(found.session.id, []))


def _read(found: LoggedSession) -> Iterator[tuple[str, Message]]:
    """What the user and the agent said, and nothing of the work, each with its record's session."""
    with read_log(found.log, Bookmark.of(os.stat(found.log.path)), is_brief=True) as reading:
        for fact in reading.facts():
            turn = found.session.turn_in(fact)
            if turn and turn.role in DIALOGUE:
                yield fact.session, (turn.role, turn.text)
