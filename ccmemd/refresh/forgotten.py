"""The sessions and turns that `forget` erased, which are never read again from an agent's files."""

import functools
import json
import os
from collections.abc import Iterable

from .. import locations
from ..claude import fields, jsonl
from ..claude.files import ABSENT, read_regular
from ..disk import atomic
from ..disk.digests import checksum
from .set_aside import conversations_folder

TITLE = "title"  # in the place of a role
_FORMAT = 1
_LARGEST_FILE = 1 << 30


def sessions() -> frozenset[str]:
    return _listed("session")


def turns() -> frozenset[str]:
    """The forgotten turns and titles, each as `turn_key` gives it."""
    return _listed("turn")


def turn_key(session: str, at: float | None, role: str, text: str) -> str:
    """What a turn is known by, wherever a rewrite or a fork of its transcript puts it.

    One byte of a checksum tells the turns of one moment apart, and cannot confirm a guess.
    """
    return f"{at or session} {role} {checksum(text)[:2]}"


def has_prompt_at(at: float) -> bool:
    """Whether a prompt of that moment is forgotten, for one who has only a part of its text."""
    return any(key.startswith(f"{at} user ") for key in turns())


def add(*, session_ids: Iterable[str] = (), turn_keys: Iterable[str] = ()) -> None:
    """Call it with the kept copies locked."""
    records = [{"session": one} for one in sorted(sessions().union(session_ids))]
    records += [{"turn": one} for one in sorted(turns().union(turn_keys))]
    lines = (json.dumps({"format": _FORMAT} | record) + "\n" for record in records)
    locations.make_private(conversations_folder())
    atomic.write(_file(), "".join(lines).encode())


def _listed(key: str) -> frozenset[str]:
    try:
        info = os.stat(_file())
        return _read(_file(), (info.st_ino, info.st_size, info.st_ctime_ns), key)
    except ABSENT:
        return frozenset()


@functools.lru_cache(maxsize=2)
def _read(file: str, _stamp: tuple[int, ...], key: str) -> frozenset[str]:
    lines = read_regular(file, limit=_LARGEST_FILE).splitlines()
    return frozenset(fields.text(jsonl.parse(line).get(key)) for line in lines) - {""}


def _file() -> str:
    return f"{conversations_folder()}/forgotten.jsonl"
