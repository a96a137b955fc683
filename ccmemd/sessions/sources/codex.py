"""Codex: rollouts in both schemas, the prompt history and thread names."""

import re
from collections.abc import Iterator, Sequence

from ...claude import codex, fields
from ...claude.names import as_path
from ..logs import names_in
from ..model import Fact, Log, Record, Role, Source, TitleOrigin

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
        "<user_shell_command>",
        "<user_action>",
        "<turn_aborted>",
        "<subagent_notification>",
        "<skill>",
        "<image>",  # these three stand in blocks of their own, around an attached picture
        "<image name=",
        "</image>",
    ),
    elements="environment_context|user_instructions",
)


def _logs(_: Sequence[str]) -> Iterator[Log]:
    yield from _rollouts(f"{codex.home()}/sessions", _DEEPEST)
    yield from _rollouts(f"{codex.home()}/archived_sessions", _DEEPEST)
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


def _read_rollout(record: Record) -> Fact | None:
    kind, payload = record.get("type"), fields.table(record.get("payload"))
    at = fields.moment(record.get("timestamp"))
    if kind == "session_meta" and (session := fields.identifier(payload.get("id"))):
        is_subagent = "subagent" in fields.table(payload.get("source"))
        return Fact(session, CURRENT, at, as_path(payload.get("cwd")), is_subagent=is_subagent)
    if kind == "turn_context":
        return Fact(at=at, cwd=as_path(payload.get("cwd")))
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
    return Fact(cwd=as_path(stated[1]) if stated else None, role=Role.USER, text=said)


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
