"""The one reader of history.jsonl. `claude purge` takes lines out of it, and expiry never does."""

import math
import os
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from . import fields, jsonl
from .files import open_regular
from .jsonl import Record
from .names import as_path

NAME = "history.jsonl"
# Inside a prompt's text these quotes would be escaped.
_SESSION = re.compile(rb'"sessionId"\s*:\s*"([^"\\]+)"')


class TypedPrompt(NamedTuple):
    session: str
    at: float | None
    directory: str | None  # where the session was launched
    text: str


def file_of(root: str) -> str:
    return f"{root}/{NAME}"


def prompt_in(record: Record) -> TypedPrompt:
    return TypedPrompt(
        session=fields.identifier(record.get("sessionId")),
        at=fields.moment(record.get("timestamp")),
        directory=as_path(record.get("project")),
        text=fields.text(record.get("display")).strip(),
    )


def read_launches(stream: IO[bytes], offset: int = 0) -> Iterator[tuple[str | None, float, int]]:
    """For each record from `offset` on: where and when it was typed, and where it ends."""
    for whole, end in jsonl.read_records(stream, offset):
        record = whole or {}
        yield as_path(record.get("project")), fields.moment(record.get("timestamp")) or 0, end


def sessions(root: str) -> set[str] | None:
    """The sessions that it still names. None if it cannot be read, which is no sign of a purge.

    No line is parsed, since every pass over the kept conversations asks this.
    """
    try:
        with open_regular(file_of(root), follow=True) as stream:
            lines = jsonl.read_lines(stream)
            return {os.fsdecode(one) for line, _ in lines for one in _SESSION.findall(line)}
    except OSError:
        return None


def first_prompts(root: str) -> dict[str | None, float]:
    """When the oldest remaining prompt of each launch folder was typed."""
    first: dict[str | None, float] = {}
    try:
        with open_regular(file_of(root), follow=True) as stream:
            for directory, at, _ in read_launches(stream):
                if at:
                    first[directory] = min(at, first.get(directory, math.inf))
    except OSError:
        return {}
    return first
