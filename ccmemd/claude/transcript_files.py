"""Listing Claude Code's transcripts, its subagents' too, for those who read them."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from .files import ABSENT
from .resuming import Bookmark

_DEEPEST = 3  # below `subagents/`, and a bound on loops of links


class TranscriptFile(NamedTuple):
    path: str
    session: str  # as far as the path tells: an old subagent's file has only its own name
    is_subagents: bool


def names_in(folder: str, errors: list[OSError] | None = None) -> list[str]:
    """A folder's visible entries. A missing folder is normal, and an unreadable one is an error."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except ABSENT:
        return []
    except OSError as error:
        if errors is not None:
            errors.append(error)
        return []


def in_root(
    root: str, errors: list[OSError] | None = None, *, with_subagents: bool = True
) -> Iterator[TranscriptFile]:
    for project in names_in(f"{root}/projects", errors):
        yield from in_project(f"{root}/projects/{project}", errors, with_subagents=with_subagents)


def in_project(
    folder: str, errors: list[OSError] | None = None, *, with_subagents: bool = True
) -> Iterator[TranscriptFile]:
    for name in names_in(folder, errors):
        if name.endswith(".jsonl"):
            is_subagents = name.startswith("agent-")  # where older versions kept them
            if with_subagents or not is_subagents:
                yield TranscriptFile(f"{folder}/{name}", name.removesuffix(".jsonl"), is_subagents)
        elif with_subagents and name != "memory":
            yield from of_subagents(f"{folder}/{name}.jsonl", errors)


def of_subagents(transcript: str, errors: list[OSError] | None = None) -> list[TranscriptFile]:
    """The files in the folder that is named after a transcript."""
    folder = transcript.removesuffix(".jsonl")
    paths = _below(f"{folder}/subagents", errors, _DEEPEST)
    return [TranscriptFile(path, os.path.basename(folder), True) for path in paths]


def written_since(folder: str, since_ns: int) -> list[tuple[TranscriptFile, Bookmark]]:
    """A project folder's transcripts that have changed since, each as it is now."""
    found = []
    for file in in_project(folder):
        with contextlib.suppress(OSError):
            info = os.stat(file.path)
            if info.st_mtime_ns >= since_ns:
                found.append((file, Bookmark.of(info)))
    return found


def _below(folder: str, errors: list[OSError] | None, depth: int) -> Iterator[str]:
    for name in names_in(folder, errors):
        if name.endswith(".jsonl"):
            yield f"{folder}/{name}"
        elif depth and not name.endswith(".json"):
            yield from _below(f"{folder}/{name}", errors, depth - 1)
