"""The working directories that transcripts name."""

import re
from collections.abc import Iterator
from typing import IO

from ..locations import path_and_parents
from . import jsonl
from .names import as_path, encode

# In a record of a restored transcript: the line of the kept copy that it was made from.
KEPT_LINE = "ccmemdKept"
_MENTION = re.compile(rb'wd"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")')


def read_directories(stream: IO[bytes], offset: int) -> Iterator[tuple[list[str], int]]:
    """Yield, for each line of a transcript, the directories it is the first to name and its end."""
    seen: set[str] = set()
    known_mentions: set[bytes] = set()
    for line, end in jsonl.read_lines(stream, offset):
        mentions = _MENTION.findall(line)
        # Nearly every line repeats a directory, so only those that may not are parsed.
        if known_mentions.issuperset(mentions):
            yield [], end
            continue
        named = _directories_in(line)
        # A mention inside a tool's input is no record's own, and must be looked at again.
        known_mentions.update(mention for mention in mentions if _decoded(mention) in named)
        new = [path for path in map(as_path, named) if path and path not in seen]
        seen.update(new)
        yield new, end


def _directories_in(line: bytes) -> list[str]:
    named = []
    for record, _ in jsonl.records_in(line):
        for key in ("cwd", "relocatedCwd"):
            value = record.get(key) if record else None
            if isinstance(value, str) and value not in named:
                named.append(value)
    return named


def _decoded(json_string: bytes) -> object:
    return jsonl.parse(b'{"value":%s}' % json_string).get("value")


def spells(directory: str, name: str) -> bool:
    """Whether the directory, or a folder above it, encodes to a store's name."""
    return any(encode(path) == name for path in path_and_parents(directory))
