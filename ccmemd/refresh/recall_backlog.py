"""Whether there may be conversations to keep or text to embed, told without reading any."""

import contextlib
import json
import math
import os
import time
from collections.abc import Iterable

from .. import locations
from ..claude import codex
from ..claude.files import read_regular
from ..config import Config
from ..disk import atomic
from ..disk.digests import fingerprint
from ..index.read import Reader
from .set_aside import conversations_folder


def may_keep(config: Config) -> bool:
    """Whether there is keeping to do. Copies made under an earlier config count too."""
    return bool(config.sessions_keep) or os.path.isdir(conversations_folder())


def stamp(reader: Reader, config: Config) -> str:
    """Return a fingerprint that changes with all in the index or the config that makes work."""
    parts: list[object] = [config.recall_model, config.sessions_keep]
    if config.recall_model or config.sessions_keep:
        parts.append(reader.transcript_stamps())
    if config.recall_model:
        parts.append(sorted(reader.store_stamps().items()))
        parts.append(_times([f"{codex.home()}/history.jsonl", codex.notes_folder()]))
    return fingerprint(parts).hex()


def is_done(current: str) -> bool:
    """Whether the work was done for this stamp, and neither time nor a file has made more."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        saved = json.loads(read_regular(_file()))
        is_due = time.time() >= (saved["due_at"] or math.inf)
        return saved["stamp"] == current and not is_due and saved["files"] == _times(saved["files"])
    return False


def record_done(done: str, due_at: float, files: Iterable[str]) -> None:
    """Record the stamp that was worked off. `due_at` or a change to a file makes work again."""
    saved = {"stamp": done, "due_at": due_at if due_at < math.inf else None, "files": _times(files)}
    atomic.write(_file(), json.dumps(saved).encode())


def _times(files: Iterable[str]) -> dict[str, int]:
    times = dict.fromkeys(files, 0)
    for file in times:
        with contextlib.suppress(OSError):
            times[file] = os.stat(file).st_ctime_ns
    return times


def _file() -> str:
    """The record lies beside the vectors, so that deleting those makes work."""
    return os.path.join(locations.make_private(locations.derived_folder()), "backlog.json")
