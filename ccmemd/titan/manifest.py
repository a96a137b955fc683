"""The record of what has been imported into Titan. Other importers read and write it too."""

import json
import os
import time
from enum import StrEnum

from .. import locations
from ..claude import fields, jsonl
from ..claude.files import ABSENT, open_regular
from ..claude.jsonl import Record
from ..disk import atomic, locks
from ..errors import Failure, explain
from ..text.times import iso


class ImportStatus(StrEnum):
    CLUSTER = "imported_cluster"
    SINGLE = "imported_single"
    LOW_SIGNAL = "skipped_low_signal"
    DUPLICATE = "skipped_duplicate"
    SECRET_HEAVY = "skipped_secret_heavy"
    UNKNOWN_SCHEMA = "skipped_unknown_schema"
    FAILED = "failed_titan_store"


def manifest_file(name: str = "memory-sync") -> str:
    return locations.absolute(f"~/.titan/imports/{name}/manifest.jsonl")


class Manifest:
    """Today's manifest and the older one, read as one."""

    def __init__(self) -> None:
        self._imported: set[tuple[str, str]] = set()
        self._fingerprints: set[str] = set()
        self._latest: dict[tuple[str, str], Record] = {}
        for file in (manifest_file("claude-sync"), manifest_file()):
            try:
                with open_regular(file, follow=True) as stream:
                    for record, _ in jsonl.read_records(stream):
                        self._learn(record or {})
            except ABSENT:
                continue
            except OSError as error:
                raise Failure(f"cannot read Titan's manifest: {explain(error)}") from None

    def has_imported(self, agent: str, session_id: str) -> bool:
        return (agent, session_id) in self._imported or ("", session_id) in self._imported

    def has_fingerprint(self, fingerprint: str) -> bool:
        return bool(fingerprint) and fingerprint in self._fingerprints

    def latest(self, agent: str, session_id: str) -> Record:
        return self._latest.get((agent, session_id)) or self._latest.get(("", session_id), {})

    def is_synced(self, agent: str, session_id: str) -> bool:
        """Imported, or the copy of something that was."""
        fingerprint = fields.text(self.latest(agent, session_id).get("fingerprint"))
        return self.has_imported(agent, session_id) or self.has_fingerprint(fingerprint)

    def append(self, lines: list[Record]) -> None:
        if not lines:
            return
        lines = [{"imported_at": iso(time.time())} | line for line in lines]
        for folder in reversed(
            list(locations.path_and_parents(os.path.dirname(manifest_file())))[:3]
        ):
            locations.make_private(folder)
        descriptor = locks.open_private(manifest_file(), os.O_RDWR | os.O_CREAT | os.O_APPEND)
        with open(descriptor, "ab") as stream:
            size = os.fstat(descriptor).st_size
            # A writer that died may have left half a line, which must not swallow our first.
            opening = "\n" if size and os.pread(descriptor, 1, size - 1) != b"\n" else ""
            stream.write((opening + "".join(json.dumps(line) + "\n" for line in lines)).encode())
            atomic.flush(stream)
        for line in lines:
            self._learn(line)

    def _learn(self, line: Record) -> None:
        agent = fields.text(line.get("source_agent")).strip().lower()
        key = agent, fields.identifier(line.get("session_id"))
        self._latest[key] = line
        if fields.text(line.get("status")).strip().lower().startswith("imported"):
            self._imported.add(key)
            self._fingerprints.add(fields.text(line.get("fingerprint")).strip().lower())
