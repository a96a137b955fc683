"""Codex: rollouts in both schemas, the prompt history and thread names."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...claude import codex, fields, jsonl
from ...claude.jsonl import Record
from ...claude.names import as_path
from ...claude.repository import bare_remote
from ...claude.transcript_files import names_in
from ..logs import open_log
from ..model import EarlierFile, Fact, Log, Opens, Role, Source, TitleOrigin
from . import codex_work

CURRENT = "codex-current"
OLD = "codex-old"
_ROLLOUT = re.compile(r"rollout-(?:\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+)\.jsonl(\.zst)?", re.DOTALL)
_OLD_HEADER = {"id", "timestamp", "git"}
_DEEPEST = 4  # YYYY/MM/DD, and a bound on loops of links
_CWD = re.compile(r"(?:<cwd>|^Current working directory: )([^<\n]+)", re.MULTILINE)
_INJECTED = fields.Injected(
    openings=(
        "<environment_context>",
        "# AGENTS.md instructions",
        "<user_instructions>",
        "<recommended_plugins>",
        "<user_shell_command>",
        "<user_action>",
        "<turn_aborted>",
        "<subagent_notification>",
        "<skill>",
        "<image>",  # these three stand in blocks of their own, around an attached picture
        "<image name=",
        "</image>",
    ),
    elements="environment_context|user_instructions|recommended_plugins",
)


class _Rollout(NamedTuple):
    """One of the files of a thread that was reverted."""

    log: Log
    id: str  # the thread's own for its first file
    began_at: float
    base: str  # the id of the rollout that it continues
    base_length: int


def _logs(_: Sequence[str], errors: list[OSError]) -> Iterator[Log]:
    rollouts: list[Log] = []
    for folder in ("sessions", "archived_sessions"):
        rollouts += _rollouts(f"{codex.home()}/{folder}", errors, _DEEPEST)
    yield from _threads(rollouts)
    yield Log(f"{codex.home()}/history.jsonl", _read_history)
    yield Log(f"{codex.home()}/session_index.jsonl", _read_name)


def _rollouts(folder: str, errors: list[OSError], depth: int) -> Iterator[Log]:
    names = names_in(folder, errors)
    for name in names:
        match = _ROLLOUT.fullmatch(name)
        if match:
            has_plain_twin = match[2] and name.removesuffix(".zst") in names
            if not has_plain_twin:
                yield Log(f"{folder}/{name}", _read_rollout, match[1])
        elif depth:
            yield from _rollouts(f"{folder}/{name}", errors, depth - 1)


def _threads(logs: list[Log]) -> Iterator[Log]:
    """A revert leaves a thread's file as it is, and goes on in one named `THREAD_ROLLOUT`."""
    reverted: dict[str, list[Log]] = {}
    for log in logs:
        thread, _, rollout = log.session.rpartition("_")
        if thread and rollout and _header(log).get("id") == thread:
            reverted.setdefault(thread, []).append(log)
    continuations = {log.path for own in reverted.values() for log in own}
    for log in logs:
        if log.session in reverted:
            reverted[log.session].append(log)
        elif log.path not in continuations:
            yield log
    for thread, own in reverted.items():
        yield _joined(thread, [_rollout(thread, log) for log in own])


def _joined(thread: str, rollouts: list[_Rollout]) -> Log:
    """The thread's newest file, after what still stands of the files that it continues."""
    bases = {one.base for one in rollouts}
    newest = max(
        rollouts, key=lambda one: (one.id != thread, one.id not in bases, one.began_at, one.id)
    )
    others = {one.id: one for one in rollouts if one is not newest}
    earlier: list[EarlierFile] = []
    later = newest
    while later.base in others:
        base = others.pop(later.base)
        earlier.insert(0, EarlierFile(base.log.path, later.base_length))
        later = base
    replaces = tuple(one.log.path for one in rollouts if one is not newest)
    return newest.log._replace(session=thread, earlier=tuple(earlier), replaces=replaces)


def _rollout(thread: str, log: Log) -> _Rollout:
    header = _header(log)
    base = fields.table(header.get("history_base"))
    length = base.get("end_byte_offset")
    return _Rollout(
        log,
        id=log.session.removeprefix(f"{thread}_"),
        began_at=fields.moment(header.get("timestamp")) or 0,
        base=fields.identifier(base.get("thread_id")),
        base_length=length if isinstance(length, int) else 0,
    )


def _header(log: Log) -> Record:
    """Empty for a file that cannot be read, which the catalog reports when it tries."""
    with contextlib.suppress(OSError), open_log(log.path) as stream:
        return fields.table(jsonl.parse(stream.readline(jsonl.LONGEST_LINE)).get("payload"))
    return {}


def _read_rollout(record: Record) -> Fact | None:
    kind = record.get("type")
    payload = fields.table(record.get("payload"))
    at = fields.moment(record.get("timestamp"))
    if kind == "session_meta":
        return _read_header(payload, at)
    if kind == "turn_context":
        return Fact(at=at, cwd=as_path(payload.get("cwd")))
    if kind == "event_msg" and payload.get("type") == "thread_rolled_back":
        turns = payload.get("num_turns")
        return Fact(at=at, undoes=turns if isinstance(turns, int) else 0)
    if kind == "compacted":
        return Fact(at=at, role=Role.SUMMARY, text=fields.text(payload.get("message")).strip())
    if kind == "response_item":
        return _read_item(payload, CURRENT, at)
    if kind is not None:
        return _read_item(record, "", at)  # the old schema has no wrapper
    session = fields.identifier(record.get("id"))
    is_header = "instructions" in record or set(record) <= _OLD_HEADER
    return Fact(session, OLD, at) if is_header and at and session else None


def _read_header(header: Record, at: float | None) -> Fact | None:
    session = fields.identifier(header.get("id"))
    if not session:
        return None
    source = fields.table(header.get("source"))
    spawn = fields.table(fields.table(source.get("subagent")).get("thread_spawn"))
    url = fields.identifier(fields.table(header.get("git")).get("repository_url"))
    return Fact(
        session,
        CURRENT,
        at,
        as_path(header.get("cwd")),
        remote=bare_remote(url) if url else "",
        is_headless=header.get("source") == "exec",
        is_subagent="subagent" in source,
        parent=fields.identifier(spawn.get("parent_thread_id")),
    )


def _read_item(item: Record, schema: str, at: float | None) -> Fact | None:
    kind = item.get("type")
    if kind == "message":
        return _read_message(item)._replace(schema=schema, at=at)
    if kind in codex_work.CALLS:
        return Fact(at=at, calls=codex_work.calls_in(item))
    if kind in codex_work.RESULTS:
        return Fact(at=at, results=codex_work.results_in(item))
    return None


def _read_message(message: Record) -> Fact:
    texts = fields.blocks(message.get("content"), ["input_text", "output_text"])
    if message.get("role") == "assistant":
        return Fact(role=Role.AGENT, text="\n\n".join(texts).strip())
    if message.get("role") != "user":
        return Fact()
    # The old header has no cwd, but the context that Codex injects usually states it.
    contexts = "\n".join(text for text in texts if text.startswith("<environment_context>"))
    stated = _CWD.search(contexts)
    said = _INJECTED.removed_from([_without_ide_context(text) for text in texts])
    kinds = [block.get("type") for block in fields.tables(message.get("content"))]
    # A turn that is not counted would make a rollback take an earlier one in its place.
    is_wordless_turn = "input_image" in kinds or any(t.startswith("<user_action>") for t in texts)
    opens = Opens.PROMPT if said or is_wordless_turn else Opens.NOTHING
    return Fact(cwd=as_path(stated[1]) if stated else None, role=Role.USER, text=said, opens=opens)


def _without_ide_context(text: str) -> str:
    has_context = text.lstrip().startswith("# Context from my IDE setup")
    return text.partition("## My request for Codex:")[2] if has_context else text


def _read_history(record: Record) -> Fact:
    return Fact(
        session=fields.identifier(record.get("session_id")),
        at=fields.moment(record.get("ts")),
        role=Role.USER,
        text=fields.text(record.get("text")).strip(),
    )


def _read_name(record: Record) -> Fact:
    return Fact(
        session=fields.identifier(record.get("id")),
        at=fields.moment(record.get("updated_at")),
        title=fields.text(record.get("thread_name")),
        naming=TitleOrigin.CHOSEN,
    )


SOURCE = Source(codex.AGENT, "Codex", _logs, resume=("codex", "resume"))
