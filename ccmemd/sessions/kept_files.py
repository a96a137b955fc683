"""The files that hold kept conversations. docs/reference/conversations.md has their format."""

import contextlib
import fnmatch
import json
import os
import types
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .. import locations, secrets
from ..claude import fields, jsonl
from ..claude.files import ABSENT, open_regular
from ..claude.jsonl import Record
from ..claude.names import as_path
from ..claude.transcript_files import names_in
from ..disk import atomic, locks
from ..errors import Failure
from ..refresh import set_aside
from ..refresh.set_aside import conversations_folder, kept_folder, session_of
from ..secrets.conversations import redact
from ..text.display import short_path
from .model import Fact, Role, TitleOrigin
from .reading import ReadingMark, without_words

FORMAT = 2
FORMAT_WITHOUT_WORK = 1
_FORMATS = (FORMAT_WITHOUT_WORK, FORMAT)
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
    expired_at: float | None = None
    has_more: bool | None = None  # the copy holds messages that the transcript has lost
    mark: ReadingMark | None = None
    format: int = FORMAT


_HEADER_TYPES: dict[str, type | types.UnionType] = {
    "root": str,
    "transcript": str,
    "modified_at": int | float,
    "period": int | float,
    "inodes": list,
    "in_history": str | None,
    "expired_at": int | float | None,
    "has_more": bool | None,
}


def waiting_folder() -> str:
    """The folder for copies of transcripts that Claude Code still has."""
    return f"{conversations_folder()}/waiting"


def waiting_copy(session: str) -> str:
    return f"{waiting_folder()}/{session}.jsonl"


def folders() -> list[str]:
    return [kept_folder(), set_aside.folder(), waiting_folder()]


def copies_of(session: str) -> list[str]:
    return list(filter(os.path.isfile, (f"{folder}/{session}.jsonl" for folder in folders())))


def copies_in(folder: str, errors: list[OSError] | None = None) -> list[str]:
    return [f"{folder}/{name}" for name in names_in(folder, errors) if name.endswith(".jsonl")]


def every_copy() -> list[str]:
    return [file for folder in folders() for file in copies_in(folder)]


def locked() -> contextlib.AbstractContextManager[bool]:
    return locks.held(os.path.join(locations.make_data_folder(), "conversations.lock"))


def read_header(file: str) -> CopyHeader | None:
    """None if there is no such file."""
    try:
        with open_regular(file) as stream:
            record = jsonl.parse(stream.readline())
    except ABSENT:
        return None
    values: Record = {name: record.get(name) for name in _HEADER_TYPES}
    is_whole = all(isinstance(values[name], kind) for name, kind in _HEADER_TYPES.items())
    if record.get("format") not in _FORMATS or not is_whole:
        raise Failure(f"{short_path(file)} is damaged or from a newer ccmemd, and is left as it is")
    return CopyHeader(**values, mark=ReadingMark.from_json(record), format=record["format"])


def read_body(file: str) -> Iterator[bytes]:
    with open_regular(file) as stream:
        stream.readline()
        yield from stream


def facts_in(file: str) -> Iterator[Fact]:
    for line in read_body(file):
        yield as_fact(jsonl.parse(line))


def texts_in(record: Record) -> list[str]:
    """All that a line of a copy holds of the conversation's words."""
    return [fields.text(record.get(key)) for key in ("text", "detail", "title")]


def write(file: str, header: CopyHeader, body: Iterable[bytes], at: float | None = None) -> None:
    """`at` becomes the file's time."""
    locations.make_private(conversations_folder())
    locations.make_private(os.path.dirname(file))
    record: Record = {"format": header.format, "session": session_of(file)}
    record |= {name: getattr(header, name) for name in _HEADER_TYPES}
    if header.mark:
        record |= header.mark.as_json()
    with atomic.replacing(file, mtime_ns=None if at is None else int(at * 1e9)) as stream:
        stream.write(_line(record))
        stream.writelines(body)


def drop_lines(file: str, is_unwanted: Callable[[bytes], bool]) -> None:
    mtime_ns = os.stat(file).st_mtime_ns  # says since when a copy is set aside
    with open_regular(file) as old, atomic.replacing(file, mtime_ns=mtime_ns) as new:
        new.write(old.readline())
        for line in old:
            if is_unwanted(line):
                new.write(as_line(without_words(as_fact(jsonl.parse(line)))))
            else:
                new.write(line)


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
    record = as_record(fact)
    return _line(record) if record else b""


def as_kept(fact: Fact) -> Fact:
    """The fact as it reads back from a copy."""
    return as_fact(jsonl.parse(as_line(fact)))


def as_record(fact: Fact) -> Record:
    """A fact as it is kept, redacted."""
    record: Record = {"at": fact.at, "cwd": fact.cwd}
    record |= {"store": fact.store, "headless": fact.is_headless}
    if fact.folders:
        (record["folder"],) = fact.folders
    if fact.role and fact.text:
        # A path in ~/.ssh goes where it may introduce the file's content. An edit has none.
        text = secrets.redact(fact.text) if fact.role is Role.EDIT else redact(fact.text).text
        record |= {"role": fact.role, "text": text}
        record |= {
            "detail": fact.detail and redact(fact.detail).text,
            "rewound": fact.is_taken_back,
        }
    if fact.title:
        record |= {"title": redact(fact.title).text, "naming": fact.naming.name.lower()}
    return {key: value for key, value in record.items() if value}


def as_fact(record: Record) -> Fact:
    """Without a header of the known format, the catalog reads nothing of the file."""
    if "format" in record:
        return Fact(schema=SCHEMA if record["format"] in _FORMATS else "")
    folder = as_path(record.get("folder"))
    return Fact(
        folders=(folder,) if folder else (),
        at=fields.moment(record.get("at")),
        cwd=as_path(record.get("cwd")),
        title=fields.text(record.get("title")),
        naming=_NAMINGS.get(fields.text(record.get("naming")), TitleOrigin.NONE),
        role=_ROLES.get(fields.text(record.get("role"))),
        text=fields.text(record.get("text")),
        detail=fields.text(record.get("detail")),
        store=as_path(record.get("store")) or "",
        is_headless=record.get("headless") is True,
        is_taken_back=record.get("rewound") is True,
    )


def _line(record: dict[str, object]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
