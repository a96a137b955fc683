"""Claude Code: transcripts, their kept copies, the prompt history, and running sessions."""

import functools
import re
from collections.abc import Iterator, Sequence

from ...claude import fields, prompt_history, prompts, tool_calls, transcript_files
from ...claude.jsonl import Record
from ...claude.names import as_path
from ...claude.transcript_files import TranscriptFile, names_in
from ...claude.transcripts import KEPT_LINE
from ...refresh.set_aside import kept_folder, session_of
from ...search.searched_notes import CLAUDE
from .. import kept_files
from ..kept_files import SCHEMA
from ..model import ChainLink, Fact, Log, Opens, Role, Source, TitleOrigin
from . import claude_work
from .claude_input import command_words, replies_to_tools

_NAMINGS = {
    prompts.CHOSEN_TITLE: TitleOrigin.CHOSEN,
    prompts.GENERATED_TITLE: TitleOrigin.GENERATED,
}
# A session that ended before its first prompt holds nothing but these.
_BOOKKEEPING = {"summary", "file-history-snapshot", "queue-operation", "permission-mode"}
_FIRST_TO_ANNOUNCE_REWINDS = (2, 1, 358)  # the oldest release that was seen to
_CONTINUES_UNASKED = "Continue from where you left off."
# How the prompts begin with which the client starts subagents for its own ends.
_CLIENTS_ERRANDS = re.compile(
    r"Warmup$|\[SUGGESTION MODE|Your task is to create a detailed summary"
)
_STORE = re.compile(r"`(/[^`\n]{0,1000}/projects/[\w-]+/memory)/(?:MEMORY\.md)?`")


def log_of(file: TranscriptFile) -> Log:
    if not file.is_subagents:
        return Log(file.path, _read_transcript, file.session)
    parent = "" if file.session.startswith("agent-") else file.session
    return Log(file.path, functools.partial(_read_subagents, parent), file.session, True)


def log_of_copy(file: str) -> Log:
    return Log(file, kept_files.as_fact, session_of(file))


def _logs(roots: Sequence[str], errors: list[OSError]) -> Iterator[Log]:
    yield from map(log_of_copy, kept_files.copies_in(kept_folder(), errors))
    for root in roots:
        yield from map(log_of, transcript_files.in_root(root, errors))
        yield Log(prompt_history.file_of(root), _read_history)
        for name in names_in(f"{root}/sessions", errors):
            if name.endswith(".json"):
                yield Log(f"{root}/sessions/{name}", _read_running)


def _read_transcript(record: Record) -> Fact | None:
    if record.get("type") == "last-prompt" and record.get("explicit"):
        return Fact(announces_rewind=True)
    fact = _content(record)
    own_id = fields.identifier(record.get("uuid"))
    if not own_id or "parentUuid" not in record or record.get("isSidechain"):
        return fact
    parent = fields.identifier(record["parentUuid"] or record.get("logicalParentUuid"))
    fact = fact or Fact()
    is_on_a_terminal = record.get("entrypoint") == "cli"
    announces = is_on_a_terminal and _announces_rewinds(fields.identifier(record.get("version")))
    return fact._replace(link=ChainLink(own_id, parent, announces), opens=_opened(record, fact))


def _read_subagents(parent: str, record: Record) -> Fact | None:
    fact = _content(record | {"isSidechain": True})
    if not fact or record.get("type") not in ("user", "assistant"):
        return None
    is_errand = any(map(_CLIENTS_ERRANDS.match, prompts.prompt_texts(record)))
    parent = "" if is_errand else parent or fields.identifier(record.get("sessionId"))
    return fact._replace(is_subagent=True, parent=parent)


@functools.lru_cache(maxsize=16)
def _announces_rewinds(version: str) -> bool:
    return tuple(map(int, re.findall(r"\d{1,9}", version))) >= _FIRST_TO_ANNOUNCE_REWINDS


def _opened(record: Record, fact: Fact) -> Opens:
    """A prompt is what the user typed to begin an exchange, unlike a result or a client's note."""
    if record.get("subtype") == "compact_boundary":
        # "Summarize from here" also goes on from an earlier record, but takes nothing back.
        how = fields.table(record.get("compactMetadata"))
        is_typed = how.get("trigger") == "manual" and "messagesSummarized" not in how
        return Opens.ASKED_COMPACTION if is_typed else Opens.CONTINUATION
    if record.get("isCompactSummary"):
        return Opens.CONTINUATION
    if record.get("isMeta") and prompts.prompt_texts(record) == [_CONTINUES_UNASKED]:
        return Opens.CONTINUATION
    if record.get("type") != "user" or prompts.is_aside(record) or fact.results:
        return Opens.NOTHING
    has_words = bool(fact.text) and fact.role is Role.USER
    has_image = any(block.get("type") == "image" for block in tool_calls.blocks_in(record))
    return Opens.PROMPT if has_words or fact.calls or has_image else Opens.NOTHING


def _content(record: Record) -> Fact | None:
    kind = fields.text(record.get("type"))
    if kind in _NAMINGS:
        title = fields.text(record.get(prompts.TITLE_KEYS[kind]))
        return Fact(schema=SCHEMA, title=title, naming=_NAMINGS[kind])
    if kind == "relocated":
        return Fact(schema=SCHEMA, cwd=as_path(record.get("relocatedCwd")))
    if KEPT_LINE in record:
        return kept_files.as_fact(fields.table(record[KEPT_LINE]))._replace(schema=SCHEMA)
    if kind in _BOOKKEEPING:
        return Fact(schema=SCHEMA)
    if kind not in ("user", "assistant", "attachment", "system"):
        return None
    cwd = as_path(record.get("cwd"))
    if not cwd and "content" not in fields.table(record.get("message")):
        return None
    setting = Fact(
        schema=SCHEMA,
        at=fields.moment(record.get("timestamp")),
        cwd=cwd,
        is_headless=fields.text(record.get("entrypoint")).startswith("sdk-"),
        folders=claude_work.folders_read(record),
    )
    store = _store_in(fields.table(record.get("attachment"))) if kind == "attachment" else ""
    if store:
        return setting._replace(store=store)
    if record.get("isMeta") or record.get("isApiErrorMessage"):
        return setting
    return _from_agent(record, setting) if kind == "assistant" else _to_agent(record, setting)


def _store_in(attachment: Record) -> str:
    """The project's store, which the system prompt names, and so does a loaded MEMORY.md."""
    texts = []
    if attachment.get("type") == "prompt_snapshot":
        texts = fields.texts_in(attachment.get("systemPrompt"))
    elif attachment.get("type") == "instructions":
        loaded = (
            one for one in fields.tables(attachment.get("files")) if one.get("type") == "AutoMem"
        )
        texts = [f"`{fields.text(one.get('path'))}`" for one in loaded]
    named = next(filter(None, map(_STORE.search, texts)), None)
    return (named and as_path(named[1])) or ""


def _from_agent(record: Record, setting: Fact) -> Fact:
    message = fields.table(record.get("message"))
    if message.get("model") == "<synthetic>":
        return setting
    return setting._replace(
        role=Role.SUBAGENT if record.get("isSidechain") else Role.AGENT,
        text="\n\n".join(fields.blocks(message.get("content"), ["text"])).strip(),
        calls=claude_work.calls_in(record),
    )


def _to_agent(record: Record, setting: Fact) -> Fact:
    replies = tool_calls.replies_in(record)
    results = claude_work.results_in(record, replies)
    if record.get("isSidechain"):
        return setting._replace(results=results)
    texts = prompts.prompt_texts(record)
    if record.get("subtype") == "local_command":
        content = fields.text(record.get("content"))
        texts = [content] if content.startswith("<command-") else []
    opening = texts[0] if texts else ""
    if opening.startswith("<task-notification>"):  # of a subagent that ran in the background
        report = opening.partition("<result>")[2].rpartition("</result>")[0]
        return setting._replace(role=Role.SUBAGENT, text=report.strip(), results=results)
    return setting._replace(
        role=Role.SUMMARY if record.get("isCompactSummary") else Role.USER,
        text=prompts.own_words([*replies_to_tools(record, replies), *texts], command_words),
        calls=claude_work.typed_call(record, opening),
        results=results or claude_work.typed_result(record, opening),
    )


def _read_history(record: Record) -> Fact:
    prompt = prompt_history.prompt_in(record)
    is_shell_command = prompt.text.startswith("!")
    text = "" if is_shell_command else prompt.text
    return Fact(prompt.session, at=prompt.at, cwd=prompt.directory, role=Role.USER, text=text)


def _read_running(record: Record) -> Fact:
    return Fact(
        session=fields.identifier(record.get("sessionId")),
        at=fields.moment(record.get("startedAt")),
        cwd=as_path(record.get("cwd")),
        title=fields.text(record.get("name")),
        naming=TitleOrigin.GENERATED,
    )


SOURCE = Source(CLAUDE, "Claude Code", _logs, resume=("claude", "--resume"))
