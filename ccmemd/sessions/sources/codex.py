"""Codex: rollouts in both schemas, the prompt history and thread names."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...claude import codex, fields, jsonl
from ...claude.names import as_path
from ..logs import names_in, open_log
from ..model import EarlierPart, Fact, Log, Opens, Record, Role, Source, TitleOrigin

CURRENT, OLD = "codex-current", "codex-old"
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


def _logs(_: Sequence[str]) -> Iterator[Log]:
    folders = f"{codex.home()}/sessions", f"{codex.home()}/archived_sessions"
    yield from _threads([log for folder in folders for log in _rollouts(folder, _DEEPEST)])
    yield Log(f"{codex.home()}/history.jsonl", _read_history)
    yield Log(f"{codex.home()}/session_index.jsonl", _read_name)


def _rollouts(folder: str, depth: int) -> Iterator[Log]:
    names = names_in(folder)
    for name in names:
        if match := _ROLLOUT.fullmatch(name):
            if not (match[2] and name.removesuffix(".zst") in names):
                yield Log(f"{folder}/{name}", _read_rollout, match[1])
        elif depth:
            yield from _rollouts(f"{folder}/{name}", depth - 1)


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
    earlier: list[EarlierPart] = []
    later = newest
    while later.base in others:
        base = others.pop(later.base)
        earlier.insert(0, EarlierPart(base.log.path, later.base_length))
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
    kind, payload = record.get("type"), fields.table(record.get("payload"))
    at = fields.moment(record.get("timestamp"))
    if kind == "session_meta" and (session := fields.identifier(payload.get("id"))):
        is_subagent = "subagent" in fields.table(payload.get("source"))
        return Fact(session, CURRENT, at, as_path(payload.get("cwd")), is_subagent=is_subagent)
    if kind == "turn_context":
        return Fact(at=at, cwd=as_path(payload.get("cwd")))
    if kind == "event_msg" and payload.get("type") == "thread_rolled_back":
        turns = payload.get("num_turns")
        return Fact(at=at, undoes=turns if isinstance(turns, int) else 0)
    if kind == "compacted":
        return Fact(at=at, role=Role.SUMMARY, text=fields.text(payload.get("message")).strip())
    if kind == "response_item" and payload.get("type") == "message":
        return _read_message(payload)._replace(schema=CURRENT, at=at)
    if kind == "message":
        return _read_message(record)._replace(at=at)
    is_header = kind is None and ("instructions" in record or set(record) <= _OLD_HEADER)
    if is_header and at and (session := fields.identifier(record.get("id"))):
        return Fact(session, OLD, at)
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


SOURCE = Source(codex.AGENT, "Codex", _logs)
