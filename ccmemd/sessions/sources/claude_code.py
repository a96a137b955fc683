"""Claude Code: transcripts, their kept copies, the prompt history, and running sessions."""

import os
import re
from collections.abc import Iterator, Sequence

from ...claude import fields, prompts
from ...claude.names import as_path
from ...refresh.set_aside import kept_folder
from ...search.searched_notes import CLAUDE
from .. import kept_files
from ..kept_files import SCHEMA
from ..logs import names_in
from ..model import ChainLink, Fact, Log, Opens, Record, Role, Source, TitleOrigin
from .claude_input import command_words, replies_to_tools

_NAMINGS = {
    prompts.CHOSEN_TITLE: TitleOrigin.CHOSEN,
    prompts.GENERATED_TITLE: TitleOrigin.GENERATED,
}
# A session that ended before its first prompt holds nothing but these.
_BOOKKEEPING = {"summary", "file-history-snapshot", "queue-operation", "permission-mode"}
_FIRST_TO_ANNOUNCE_REWINDS = (2, 1, 358)  # the oldest release that was seen to
_CONTINUES_UNASKED = "Continue from where you left off."


def transcripts(root: str) -> Iterator[Log]:
    for project in names_in(f"{root}/projects"):
        folder = f"{root}/projects/{project}"
        for name in names_in(folder):
            # Older versions kept subagents' transcripts here too.
            if name.endswith(".jsonl") and not name.startswith("agent-"):
                yield Log(f"{folder}/{name}", _read_transcript, name.removesuffix(".jsonl"))


def _logs(roots: Sequence[str]) -> Iterator[Log]:
    for file in kept_files.copies_in(kept_folder()):
        yield Log(file, kept_files.as_fact, kept_files.session_of(file))
    for root in roots:
        yield from transcripts(root)
        yield Log(f"{root}/history.jsonl", _read_history)
        for name in names_in(f"{root}/sessions"):
            if name.endswith(".json"):
                yield Log(os.path.join(root, "sessions", name), _read_running)


def _read_transcript(record: Record) -> Fact | None:
    if record.get("type") == "last-prompt" and record.get("explicit"):
        return Fact(announces_rewind=True)
    fact = _content(record)
    own_id = fields.identifier(record.get("uuid"))
    if not own_id or "parentUuid" not in record or record.get("isSidechain"):
        return fact
    parent = fields.identifier(record["parentUuid"] or record.get("logicalParentUuid"))
    fact = fact or Fact()
    link = ChainLink(own_id, parent, _are_rewinds_announced(record))
    return fact._replace(link=link, opens=_turn_opened(record, fact))


def _are_rewinds_announced(record: Record) -> bool:
    """Whether the record is from a terminal session of a release that announces `/rewind`."""
    if record.get("entrypoint") != "cli":
        return False
    numbers = re.findall(r"\d{1,9}", fields.text(record.get("version")))
    return tuple(map(int, numbers)) >= _FIRST_TO_ANNOUNCE_REWINDS


def _turn_opened(record: Record, fact: Fact) -> Opens:
    """A prompt is what the user typed to start a turn, unlike a result or the client's notes."""
    if record.get("subtype") == "compact_boundary":
        # "Summarize from here" also goes on from an earlier record, but takes nothing back.
        how = fields.table(record.get("compactMetadata"))
        is_typed = how.get("trigger") == "manual" and "messagesSummarized" not in how
        return Opens.ASKED_COMPACTION if is_typed else Opens.CONTINUATION
    if record.get("isCompactSummary"):
        return Opens.CONTINUATION
    if record.get("isMeta") and prompts.prompt_texts(record) == [_CONTINUES_UNASKED]:
        return Opens.CONTINUATION
    if record.get("type") != "user" or prompts.is_aside(record):
        return Opens.NOTHING
    blocks = fields.tables(fields.table(record.get("message")).get("content"))
    kinds = [block.get("type") for block in blocks]
    if "tool_result" in kinds:
        return Opens.NOTHING
    is_shell_command = any(text.startswith("<bash-input>") for text in prompts.prompt_texts(record))
    return Opens.PROMPT if fact.text or is_shell_command or "image" in kinds else Opens.NOTHING


def _content(record: Record) -> Fact | None:
    kind = fields.text(record.get("type"))
    if kind in _NAMINGS:
        title = fields.text(record.get(prompts.TITLE_KEYS[kind]))
        return Fact(schema=SCHEMA, title=title, naming=_NAMINGS[kind])
    if kind == "relocated":
        return Fact(schema=SCHEMA, cwd=as_path(record.get("relocatedCwd")))
    if kind in _BOOKKEEPING:
        return Fact(schema=SCHEMA)
    if kind not in ("user", "assistant", "attachment", "system"):
        return None
    cwd = as_path(record.get("cwd"))
    if not cwd and "content" not in fields.table(record.get("message")):
        return None
    role, text = _speech(kind, record)
    at = fields.moment(record.get("timestamp"))
    return Fact(schema=SCHEMA, at=at, cwd=cwd, role=role, text=text)


def _speech(kind: str, record: Record) -> tuple[Role | None, str]:
    if prompts.is_aside(record):
        return None, ""
    message = fields.table(record.get("message"))
    if kind == "assistant" and message.get("model") != "<synthetic>":
        return Role.AGENT, "\n\n".join(fields.blocks(message.get("content"), ["text"])).strip()
    texts = prompts.prompt_texts(record)
    if kind == "user":
        role = Role.SUMMARY if record.get("isCompactSummary") else Role.USER
        return role, _own_words([*replies_to_tools(record), *texts])
    if record.get("subtype") == "local_command":
        content = fields.text(record.get("content"))
        return Role.USER, _own_words([content]) if content.startswith("<command-") else ""
    return (Role.USER, _own_words(texts)) if texts else (None, "")


def _own_words(texts: list[str]) -> str:
    return prompts.own_words(texts, command_words)


def _read_history(record: Record) -> Fact:
    typed = fields.text(record.get("display")).strip()
    return Fact(
        session=fields.identifier(record.get("sessionId")),
        at=fields.moment(record.get("timestamp")),
        cwd=as_path(record.get("project")),
        role=Role.USER,
        text="" if typed.startswith("!") else typed,  # a shell command
    )


def _read_running(record: Record) -> Fact:
    return Fact(
        session=fields.identifier(record.get("sessionId")),
        at=fields.moment(record.get("startedAt")),
        cwd=as_path(record.get("cwd")),
        title=fields.text(record.get("name")),
        naming=TitleOrigin.GENERATED,
    )


SOURCE = Source(CLAUDE, "Claude Code", _logs)
