"""A transcript that `claude --resume` opens, made from a kept conversation.

Each record also carries the kept line that it was made from. So the new transcript reads back as
exactly the copy, and no message is kept twice.
"""

import json
import uuid
from collections.abc import Iterator

from ..claude import prompts
from ..claude.jsonl import Record
from ..claude.transcripts import KEPT_LINE
from ..text.times import iso
from . import kept_files
from .model import Fact, Role, TitleOrigin

_PLACE = "ccmemd-place"
_NOTICE = (
    "ccmemd: this conversation was rebuilt from a kept copy. Tool calls are only listed, and their "
    "output, the files that were read, pictures and thinking are missing. Secrets are redacted. "
    "Read a file again before you rely on what is said of it."
)
# The work goes in as the client's own notes. As words of the model's, it would be imitated.
_WORK = {
    Role.COMMAND: "This command was run:\n{text}",
    Role.EDIT: "This file was edited: {text}\nThe new text began:\n{detail}",
    Role.ERROR: "This call failed:\n{detail}\nIt said:\n{text}",
    Role.SUBAGENT: "A subagent reported:\n{text}",
    Role.PLAN: "You proposed this plan:\n{text}",
}


def rebuilt_transcript(session: str, facts: list[Fact], directory: str | None, at: float) -> bytes:
    """`directory` and `at` stand in until a fact has a folder or a time of its own."""
    chain = _Chain(session, directory, at)
    records = [record for fact in facts for record in chain.records_of(fact)]
    return b"".join(
        json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in records
    )


class _Chain:
    """Makes records that each name the one before."""

    def __init__(self, session: str, directory: str | None, at: float) -> None:
        self._session = session
        self._directory = directory
        self._at = at
        self._count = 0
        self._last: str | None = None

    def records_of(self, fact: Fact) -> Iterator[Record]:
        if not fact.text and not fact.title and (fact.store or fact.cwd or fact.folders):
            # `--here` and `exclude` go by these. The client passes over a type that it lacks.
            yield {
                "type": _PLACE,
                "sessionId": self._session,
                KEPT_LINE: kept_files.as_record(fact),
            }
        self._directory = fact.cwd or self._directory
        self._at = fact.at or self._at
        if fact.title:
            is_chosen = fact.naming is TitleOrigin.CHOSEN
            kind = prompts.CHOSEN_TITLE if is_chosen else prompts.GENERATED_TITLE
            yield {"type": kind, prompts.TITLE_KEYS[kind]: fact.title, "sessionId": self._session}
        if not fact.role or not fact.text or fact.is_taken_back:
            return
        kept = {KEPT_LINE: kept_files.as_record(fact)}
        if fact.role is Role.SUMMARY:
            yield self._compact_boundary()
            yield self._to_model(fact.text) | {"isCompactSummary": True} | kept
            yield self._to_model(_NOTICE) | {"isMeta": True}
            return
        if not self._last:
            yield self._to_model(_NOTICE) | {"isMeta": True}
        if fact.role is Role.USER:
            yield self._to_model(fact.text) | kept
        elif fact.role is Role.AGENT:
            yield self._from_model(fact.text) | kept
        elif fact.role in _WORK:
            note = _WORK[fact.role].format(text=fact.text, detail=fact.detail or "(not kept)")
            yield self._to_model(f"ccmemd: {note}") | {"isMeta": True} | kept

    def _compact_boundary(self) -> Record:
        """The client gives the model only what follows the last one, as it did at the time."""
        record = self._next("system")
        return record | {
            "parentUuid": None,
            "logicalParentUuid": record["parentUuid"],
            "subtype": "compact_boundary",
            "content": "Conversation compacted",
            "compactMetadata": {"trigger": "auto", "preTokens": 0},
        }

    def _to_model(self, text: str) -> Record:
        return self._next("user") | {"message": {"role": "user", "content": text}}

    def _from_model(self, text: str) -> Record:
        record = self._next("assistant")
        message = {
            "id": f"msg_{uuid.UUID(record['uuid']).hex}",
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }
        return record | {"message": message}

    def _next(self, kind: str) -> Record:
        self._count += 1
        parent = self._last
        self._last = str(uuid.uuid5(uuid.NAMESPACE_OID, ascii([self._session, self._count])))
        return {
            "parentUuid": parent,
            "isSidechain": False,
            "type": kind,
            "uuid": self._last,
            "timestamp": iso(self._at),
            "cwd": self._directory,
            "sessionId": self._session,
        }
