"""The files that hold kept conversations. docs/past-sessions.md describes their format."""

import contextlib
import fnmatch
import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .. import locations
from ..claude import fields, jsonl
from ..claude.files import ABSENT, open_regular, read_regular
from ..claude.names import as_path
from ..disk import atomic, locks
from ..errors import Failure
from ..refresh import set_aside
from ..refresh.set_aside import conversations_folder, kept_folder
from ..secrets.conversations import redact
from ..text.display import short_path
from .logs import names_in
from .model import Fact, Record, Role, TitleOrigin

FORMAT = 1
SCHEMA = "claude-code"  # a copy is listed like the transcript that it was made from
_ROLES = {role.value: role for role in Role}
_NAMINGS = {origin.name.lower(): origin for origin in TitleOrigin}


class CopyHeader(NamedTuple):
    """The transcript as it was last seen."""

    root: str
    transcript: str
    modified_at: float
    period: float  # seconds after its last change at which Claude Code deletes it
    inodes: list[int]  # of the root and of its `projects`
    in_history: str | None  # a session in history.jsonl that a purge of this one would remove
    bookmark: list[int | str]
    expired_at: float | None = None
    rewinds: list[str] | None = None  # a `RewindMark`, or None if none were looked for
    has_more: bool | None = None  # the copy holds messages that the transcript has lost


def waiting_folder() -> str:
    """For copies of transcripts that Claude Code still has."""
    return f"{conversations_folder()}/waiting"


def folders() -> list[str]:
    return [kept_folder(), set_aside.folder(), waiting_folder()]


def copies_of(session: str) -> list[str]:
    return list(filter(os.path.isfile, (f"{folder}/{session}.jsonl" for folder in folders())))


def copies_in(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in names_in(folder) if name.endswith(".jsonl")]


def every_copy() -> list[str]:
    return [file for folder in folders() for file in copies_in(folder)]


def session_of(file: str) -> str:
    return os.path.basename(file).removesuffix(".jsonl")


def locked() -> contextlib.AbstractContextManager[bool]:
    return locks.held(os.path.join(locations.make_data_folder(), "conversations.lock"))


def read_header(file: str) -> CopyHeader | None:
    """None if there is no such file."""
    try:
        with open_regular(file) as stream:
            record = jsonl.parse(stream.readline())
    except ABSENT:
        return None
    number = int | float
    kinds = (
        str,
        str,
        number,
        number,
        list,
        str | None,
        list,
        number | None,
        list | None,
        bool | None,
    )
    values = [record.get(name) for name in CopyHeader._fields]
    if record.get("format") != FORMAT or not all(map(isinstance, values, kinds)):
        raise Failure(f"{short_path(file)} is damaged or from a newer ccmemd, and is left as it is")
    return CopyHeader._make(values)


def read_body(file: str) -> Iterator[bytes]:
    with open_regular(file) as stream:
        stream.readline()
        yield from stream


def as_facts(lines: Iterable[bytes]) -> Iterator[Fact]:
    return (as_fact(jsonl.parse(line)) for line in lines)


def write(file: str, header: CopyHeader, body: Iterable[bytes], at: float | None = None) -> None:
    """`at` becomes the file's time."""
    locations.make_private(conversations_folder())
    locations.make_private(os.path.dirname(file))
    with atomic.replacing(file, mtime_ns=None if at is None else int(at * 1e9)) as stream:
        stream.write(_line({"format": FORMAT, "session": session_of(file)} | header._asdict()))
        stream.writelines(body)


def drop_lines(file: str, is_unwanted: Callable[[bytes], bool]) -> None:
    """A dropped message leaves its time and its folder, which place the rest."""
    mtime_ns = os.stat(file).st_mtime_ns  # says since when a copy is set aside
    with open_regular(file) as old, atomic.replacing(file, mtime_ns=mtime_ns) as new:
        new.write(old.readline())
        for line in old:
            new.write(
                as_line(as_fact(jsonl.parse(line))._replace(text="", title=""))
                if is_unwanted(line)
                else line
            )


def delete(file: str) -> None:
    atomic.discard_leftover(file)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(file)


def delete_leftovers() -> None:
    """A write that was killed leaves part of a conversation under a temporary name."""
    for folder in filter(os.path.isdir, folders()):
        for name in fnmatch.filter(os.listdir(folder), atomic.TEMPORARY):
            os.unlink(f"{folder}/{name}")


def as_line(fact: Fact) -> bytes:
    record: dict[str, object] = {"at": fact.at, "cwd": fact.cwd}
    if fact.role and fact.text:
        record |= {"role": fact.role, "text": redact(fact.text).text, "rewound": fact.is_rewound}
    if fact.title:
        record |= {"title": redact(fact.title).text, "naming": fact.naming.name.lower()}
    record = {key: value for key, value in record.items() if value}
    return _line(record) if record else b""


def as_fact(record: Record) -> Fact:
    """Without a header of the known format, the catalog reads nothing of the file."""
    if "format" in record:
        return Fact(schema=SCHEMA if record["format"] == FORMAT else "")
    return Fact(
        at=fields.moment(record.get("at")),
        cwd=as_path(record.get("cwd")),
        title=fields.text(record.get("title")),
        naming=_NAMINGS.get(fields.text(record.get("naming")), TitleOrigin.NONE),
        role=_ROLES.get(fields.text(record.get("role"))),
        text=fields.text(record.get("text")),
        is_rewound=record.get("rewound") is True,
    )


def forgotten() -> set[str]:
    """Sessions that are never read again, whatever Claude Code or Codex still has of them."""
    try:
        lines = read_regular(_forgotten_file()).splitlines()
    except ABSENT:
        return set()
    return {fields.text(jsonl.parse(line).get("session")) for line in lines} - {""}


def add_forgotten(sessions: set[str]) -> None:
    locations.make_private(conversations_folder())
    lines = (_line({"format": FORMAT, "session": one}) for one in sorted(forgotten() | sessions))
    atomic.write(_forgotten_file(), b"".join(lines))


def _forgotten_file() -> str:
    return f"{conversations_folder()}/forgotten.jsonl"


def _line(record: dict[str, object]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
