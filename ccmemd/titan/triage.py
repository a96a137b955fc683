"""Deciding what is worth importing."""

from collections.abc import Sequence
from typing import NamedTuple

from ..claude.jsonl import Record
from ..errors import explain
from ..search.searched_notes import AgentNote
from ..secrets import gate, redact
from ..sessions.catalog import LoggedSession
from ..sessions.session import UNKNOWN, UNREADABLE
from ..text.progress import progress
from . import items, model_distiller
from .items import Conversations, SyncItem
from .manifest import ImportStatus, Manifest

LOW_SIGNAL = "only commands, log-in or start-up context"
NOTHING_LASTS = "nothing durable found by the offline distiller, which knows only English"
MODEL_FOUND_NOTHING = "the distill command found nothing durable"


class Skip(NamedTuple):
    item: SyncItem
    status: ImportStatus
    reason: str


class Triage:
    def __init__(self, manifest: Manifest, distill_command: Sequence[str]) -> None:
        self._manifest = manifest
        self._command = distill_command
        self._conversations = Conversations()
        self._fingerprints: set[str] = set()
        self.kept: list[SyncItem] = []
        self.skipped: list[Skip] = []
        self.already_imported = 0
        self.problems: list[str] = []

    def sort(self, sessions: list[LoggedSession], notes: list[AgentNote]) -> None:
        every: list[LoggedSession | AgentNote] = [*sessions, *notes]
        with progress("Distilling") as report:
            for done, one in enumerate(every):
                report(done, len(every))
                self._sort_note(one) if isinstance(one, AgentNote) else self._sort_session(one)

    def distil_by_model(self, batch: list[SyncItem]) -> None:
        """The only step that hands sessions to the distill command, if there is one."""
        sessions = [(item, item.found) for item in batch if item.found and self._command]
        with progress("Distilling") as report:
            for done, (item, found) in enumerate(sessions):
                report(done, len(sessions))
                messages = self._conversations.messages(found)
                item.findings = model_distiller.distil(self._command, messages)
                if not item.findings:
                    self.skipped.append(Skip(item, ImportStatus.LOW_SIGNAL, MODEL_FOUND_NOTHING))

    def unrecorded_skips(self) -> list[Record]:
        """A manifest line for each, unless its last one already says the same."""
        lines = []
        for item, status, reason in self.skipped:
            line = item.manifest_line(status, reason)
            last = self._manifest.latest(item.agent, item.id)
            if any(line[key] != last.get(key) for key in ("status", "fingerprint", "notes")):
                lines.append(line)
        return lines

    def _sort_session(self, found: LoggedSession) -> None:
        if self._manifest.has_imported(*found.session.key):
            self.already_imported += 1
        elif found.session.schema != UNREADABLE:  # the catalog has reported it
            try:
                self._keep_or_skip(self._conversations.item(found))
            except OSError as error:
                self.problems.append(explain(error))

    def _sort_note(self, note: AgentNote) -> None:
        if (content := note.read()) is None:
            self.problems.append(f"{note.path}: cannot be read")
        elif not gate.is_readable(content):  # what it says could not be redacted
            self.problems.append(f"{redact(note.path)}: {gate.UNREADABLE.why}")
        elif self._manifest.has_imported(note.agent, (item := items.of_note(note, content)).id):
            self.already_imported += 1
        elif item.findings:  # a MEMORY.md that only lists notes has none
            self._keep_or_skip(item)

    def _keep_or_skip(self, item: SyncItem) -> None:
        if verdict := self._reason_to_skip(item):
            self.skipped.append(Skip(item, *verdict))
        else:
            self._fingerprints.add(item.fingerprint)
            self.kept.append(item)

    def _reason_to_skip(self, item: SyncItem) -> tuple[ImportStatus, str] | None:
        if self._manifest.has_fingerprint(item.fingerprint):
            return ImportStatus.DUPLICATE, "a copy of something already imported"
        if item.fingerprint in self._fingerprints:
            return ImportStatus.DUPLICATE, "a copy of something else in this sync"
        if item.schema == UNKNOWN:
            return ImportStatus.UNKNOWN_SCHEMA, "unknown schema"
        if item.signal == "low":
            return ImportStatus.LOW_SIGNAL, LOW_SIGNAL
        if not item.is_note:
            self._conversations.distil(item)
        if item.is_secret_heavy:
            return ImportStatus.SECRET_HEAVY, "too many credentials"
        if not self._command:
            return None if item.findings else (ImportStatus.LOW_SIGNAL, NOTHING_LASTS)
        last = self._manifest.latest(item.agent, item.id)
        if (last.get("fingerprint"), last.get("notes")) == (item.fingerprint, MODEL_FOUND_NOTHING):
            return ImportStatus.LOW_SIGNAL, MODEL_FOUND_NOTHING
        return None
