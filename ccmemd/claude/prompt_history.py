"""The one reader of history.jsonl. `claude purge` takes lines out of it, and expiry never does."""

import math
from collections.abc import Iterator
from typing import IO, NamedTuple

from . import fields, jsonl
from .files import open_regular
from .jsonl import Record
from .names import as_path

NAME = "history.jsonl"


class TypedPrompt(NamedTuple):
    session: str
    at: float | None
    directory: str | None  # where the session was launched
    text: str


class HistorySummary(NamedTuple):
    sessions: set[str]
    first_prompts: dict[str | None, float]  # when each launch folder's oldest one was typed


def file_of(root: str) -> str:
    return f"{root}/{NAME}"


def prompt_in(record: Record) -> TypedPrompt:
    return TypedPrompt(
        session=fields.identifier(record.get("sessionId")),
        at=fields.moment(record.get("timestamp")),
        directory=as_path(record.get("project")),
        text=fields.text(record.get("display")).strip(),
    )


def read_prompts(stream: IO[bytes], offset: int = 0) -> Iterator[tuple[TypedPrompt, int]]:
    """Each prompt from a stream that stands at `offset`, with where it ends."""
    for record, end in jsonl.read_records(stream, offset):
        yield prompt_in(record or {}), end


def summary(root: str) -> HistorySummary | None:
    """What the file still names. None if it is missing or unreadable, which proves no purge."""
    sessions = set()
    first: dict[str | None, float] = {}
    try:
        with open_regular(file_of(root), follow=True) as stream:
            for prompt, _ in read_prompts(stream):
                sessions.add(prompt.session)
                if prompt.at:
                    first[prompt.directory] = min(prompt.at, first.get(prompt.directory, math.inf))
    except OSError:
        return None
    return HistorySummary(sessions - {""}, first)
