"""Deciding what is worth importing."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import explain
from ..catalog import Found, Progress
from ..manifest import Manifest, Status
from ..notes import Note
from ..session import UNKNOWN, UNREADABLE
from . import items
from .items import Conversations, Item

LOW_SIGNAL = "only commands, log-in or start-up context"
NOTHING_LASTS = "nothing durable found by the offline distiller, which knows only English"
MODEL_FOUND_NOTHING = "the distill command found nothing durable"


class Skip(NamedTuple):
    item: Item
    status: Status
    reason: str


@dataclass
class Triage:
    kept: list[Item] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    already_imported: int = 0
    problems: list[str] = field(default_factory=list)


class Sorter:
    def __init__(self, manifest: Manifest, conversations: Conversations, *, by_model: bool) -> None:
        self._manifest = manifest
        self._conversations = conversations
        self._by_model = by_model
        self._fingerprints: set[str] = set()
        self._triage = Triage()

    def sort(self, sessions: list[Found], notes: list[Note], report: Progress) -> Triage:
        for done, found in enumerate(sessions):
            report(done, len(sessions) + len(notes))
            if self._manifest.has_imported(*found.session.key):
                self._triage.already_imported += 1
            elif found.session.schema != UNREADABLE:  # the catalog has reported it
                try:
                    self._place(self._conversations.item(found))
                except OSError as error:
                    self._triage.problems.append(explain(error))
        for done, note in enumerate(notes, len(sessions)):
            report(done, len(sessions) + len(notes))
            if (content := note.read()) is None:
                self._triage.problems.append(f"{note.path}: cannot be read")
                continue
            item = items.of_note(note, content)
            if self._manifest.has_imported(item.agent, item.id):
                self._triage.already_imported += 1
            elif item.findings:  # a MEMORY.md that only lists notes has none
                self._place(item)
        return self._triage

    def _place(self, item: Item) -> None:
        if verdict := self._reason_to_skip(item):
            self._triage.skipped.append(Skip(item, *verdict))
        else:
            self._fingerprints.add(item.fingerprint)
            self._triage.kept.append(item)

    def _reason_to_skip(self, item: Item) -> tuple[Status, str] | None:
        if self._manifest.has_fingerprint(item.fingerprint):
            return Status.DUPLICATE, "a copy of something already imported"
        if item.fingerprint in self._fingerprints:
            return Status.DUPLICATE, "a copy of something else in this sync"
        if item.schema == UNKNOWN:
            return Status.UNKNOWN_SCHEMA, "unknown schema"
        if item.signal == "low":
            return Status.LOW_SIGNAL, LOW_SIGNAL
        if not item.is_note:
            self._conversations.distil(item)
        if item.is_secret_heavy:
            return Status.SECRET_HEAVY, "too many credentials"
        if not self._by_model:
            return None if item.findings else (Status.LOW_SIGNAL, NOTHING_LASTS)
        last = self._manifest.latest(item.agent, item.id)
        if (last.get("fingerprint"), last.get("notes")) == (item.fingerprint, MODEL_FOUND_NOTHING):
            return Status.LOW_SIGNAL, MODEL_FOUND_NOTHING
        return None
