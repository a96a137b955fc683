"""The working directories that transcripts and the prompt history name."""

import re
from collections.abc import Iterator
from typing import IO

from ..locations import lineage
from . import jsonl
from .names import as_path, encode

_MENTION = re.compile(rb'wd"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")')


def read_directories(stream: IO[bytes], offset: int) -> Iterator[tuple[list[str], int]]:
    """For each line of a transcript: the directories it is the first to name, and its end."""
    seen: set[str] = set()
    spellings: set[bytes] = set()
    for line, end in jsonl.read_lines(stream, offset):
        found = []
        # Nearly every line repeats a directory; parse only those that may not.
        if not spellings.issuperset(mentions := _MENTION.findall(line)):
            records = (record for record, _ in jsonl.records_in(line) if record)
            values = (record.get(key) for record in records for key in ("cwd", "relocatedCwd"))
            named = dict.fromkeys(value for value in values if isinstance(value, str))
            spellings.update(m for m in mentions if jsonl.parse(b'{"":%s}' % m).get("") in named)
            found = [path for path in map(as_path, named) if path and path not in seen]
            seen.update(found)
        yield found, end


def read_launches(stream: IO[bytes], offset: int) -> Iterator[tuple[str | None, float, int]]:
    """For each record of history.jsonl: where the session began, when, and where to resume."""
    for whole, end in jsonl.read_records(stream, offset):
        record = whole or {}
        stamp = record.get("timestamp")
        when = stamp / 1000 if isinstance(stamp, int | float) and 0 < stamp < 1e14 else 0
        yield as_path(record.get("project")), when, end


def spells(directory: str, name: str) -> bool:
    """Whether the directory, or a folder above it, encodes to a store's name."""
    return any(encode(path) == name for path in lineage(directory))
