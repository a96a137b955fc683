"""The files that a session created, which `/rewind` deletes again when it restores the code."""

import itertools
from typing import IO, NamedTuple

from . import fields, jsonl
from .names import as_path

_OPENING_RECORDS = 50


class CreatedFile(NamedTuple):
    path: str
    turn: str  # the id of the prompt that a rewind would go back to


def began_at(stream: IO[bytes]) -> float | None:
    """When a transcript's first dated record was written."""
    stream.seek(0)
    for record, _ in itertools.islice(jsonl.read_records(stream), _OPENING_RECORDS):
        moment = fields.moment((record or {}).get("timestamp"))
        if moment:
            return moment
    return None


def created_files(stream: IO[bytes]) -> list[CreatedFile]:
    """The files that did not exist before the session wrote them, oldest first.

    Those from before a shell command that mentions memory are left out, since that command
    may be what deleted them.
    """
    stream.seek(0)
    created: list[CreatedFile] = []
    for line, _ in jsonl.read_lines(stream):
        is_relevant = b"file-history-delta" in line or (b'"Bash"' in line and b"memory" in line)
        if not is_relevant:
            continue
        for record, _ in jsonl.records_in(line):
            if record and record.get("type") == "file-history-delta":
                created += _created_in(record)
            elif record and _runs_a_command_on_memory(record):
                created = []
    return created


def _created_in(delta: jsonl.Record) -> list[CreatedFile]:
    path = delta.get("trackingPath")
    backup = fields.table(delta.get("backup"))
    if not isinstance(path, str) or backup.get("backupFileName"):
        return []
    # A file inside the workspace is tracked by its relative path.
    folder = as_path(backup.get("realParentDir"))
    absolute = as_path(f"{folder}/{path.rpartition('/')[2]}" if folder else path)
    return [CreatedFile(absolute, str(delta.get("snapshotMessageId")))] if absolute else []


def _runs_a_command_on_memory(record: jsonl.Record) -> bool:
    blocks = fields.tables(fields.table(record.get("message")).get("content"))
    inputs = (fields.table(block.get("input")) for block in blocks if block.get("name") == "Bash")
    return any("memory" in str(one.get("command")) for one in inputs)
