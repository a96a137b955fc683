"""The working directories that transcripts and the prompt history name."""

import functools
import os
import re
from collections.abc import Iterator
from typing import IO

from ..locations import lineage
from . import jsonl
from .names import encode

_MENTION = re.compile(rb'wd"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")')
_LONGEST_PATH = 4096


def read_directories(stream: IO[bytes], offset: int) -> Iterator[tuple[list[str], int]]:
    """For each line of a transcript: the directories it is the first to name, and its end."""
    seen: set[str] = set()
    spellings: set[bytes] = set()
    for line, end in jsonl.read_lines(stream, offset):
        found = []
        # Nearly every line repeats a directory; parse only those that may not.
        if not spellings.issuperset(mentions := _MENTION.findall(line)):
            record = jsonl.parse(line)
            named = [record.get("cwd"), record.get("relocatedCwd")]
            spellings.update(m for m in mentions if jsonl.parse(b'{"":%s}' % m).get("", 0) in named)
            found = [path for path in map(as_path, named) if path and path not in seen]
            seen.update(found)
        yield found, end


def read_launches(stream: IO[bytes], offset: int) -> Iterator[tuple[str | None, float, int]]:
    """For each line of history.jsonl: where the session began, when, and the line's end."""
    for line, end in jsonl.read_lines(stream, offset):
        record = jsonl.parse(line)
        stamp = record.get("timestamp")
        when = stamp / 1000 if isinstance(stamp, int | float) and 0 < stamp < 1e14 else 0
        yield as_path(record.get("project")), when, end


def as_path(value: object) -> str | None:
    """A recorded value as a tidy absolute path, if it could be one on this system."""
    return _tidy(value) if isinstance(value, str) and len(value) <= _LONGEST_PATH else None


@functools.lru_cache(maxsize=256)  # line after line names the same few
def _tidy(value: str) -> str | None:
    if not value.startswith("/") or "\0" in value:
        return None
    try:
        fits = len(os.fsencode(value)) <= _LONGEST_PATH
    except UnicodeError:
        return None
    return "/" + os.path.normpath(value).lstrip("/") if fits else None


def spells(directory: str, name: str) -> bool:
    """Whether the directory, or a folder above it, encodes to a store's name."""
    return any(encode(path) == name for path in lineage(directory))
