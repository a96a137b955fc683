"""Claude Code's tool calls and results, as far as they are work that is worth recalling."""

import re

from ...claude import fields, prompts, tool_calls
from ...claude.jsonl import Record
from ...claude.tool_calls import ToolReply, ToolUse
from ..model import CallKind, CallOutcome, EditedFile, ToolCall, ToolResult
from ..work import lookup

_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_LOOKUPS = ("Grep", "WebFetch", "WebSearch")
# What ccmemd answered is already in its tables, and would outlast `forget` here.
_OWN_TOOLS = ("mcp__plugin_ccmemd_", "mcp__ccmemd__")
# Older releases tell a refusal only by its wording.
_REFUSAL = re.compile(
    r"<tool_use_error>|The user doesn't want to|Claude requested permissions|PreToolUse:"
    r"|Permission (?:to use|for this)|\[Request interrupted by user|Blocked by hook"
    r"|This (?:Bash )?command (?:requires approval|contains multiple operations)"
    r"|[^\n]{0,300} (?:was blocked\. For security|requires? (?:explicit )?approval)"
)
_JOB = re.compile(r"Command (?:running in background|was [\w ]{0,30}backgrounded)[\w ]* ID: (\w+)")
_POLLED_FAILURE = re.compile(r"<exit_code>-?[1-9]")
_POLL_MARKUP = re.compile(
    r"<(retrieval_status|task_id|task_type|status|exit_code|timestamp)>[^<]*</\1>"
    r"|</?(?:output|stdout|stderr)>"
)
_CLIENTS_NOTES = ("agentId: ", "Async agent launched", "(Bash completed with no output)")
_REMINDERS = fields.Injected(openings=(), elements="system-reminder")
_TYPED_OUTPUT = re.compile(r"</?bash-std(?:out|err)>")


def calls_in(record: Record) -> tuple[ToolCall, ...]:
    calls = map(_call, tool_calls.uses_in(record))
    return tuple(call for call in calls if call)


def folders_read(record: Record) -> tuple[str, ...]:
    """An edit is a turn of its own, which names its file."""
    return tuple(tool_calls.folders_in(record, except_for=_EDITORS))


def results_in(record: Record, replies: list[ToolReply]) -> tuple[ToolResult, ...]:
    if record.get("toolDenialKind") and len(replies) == 1:
        return (ToolResult(replies[0].call, CallOutcome.REFUSED, ""),)
    return tuple(map(_result, replies))


def typed_call(record: Record, prompt: str) -> tuple[ToolCall, ...]:
    """The command that the user ran with `!`, if the prompt is one."""
    typed = prompts.typed_command(prompt)
    if typed is None:
        return ()
    return (ToolCall(fields.identifier(record.get("uuid")), CallKind.COMMAND, typed),)


def typed_result(record: Record, prompt: str) -> tuple[ToolResult, ...]:
    """The output of such a command, which the next record holds without its exit code."""
    call = fields.identifier(record.get("parentUuid"))
    if not call or not _TYPED_OUTPUT.match(prompt):
        return ()
    return (ToolResult(call, CallOutcome.SUCCEEDED, _TYPED_OUTPUT.sub("\n", prompt)),)


def _call(use: ToolUse) -> ToolCall | None:
    def argument(name: str) -> str:
        return fields.text(use.arguments.get(name))

    if use.tool in tool_calls.SHELLS:
        return ToolCall(use.id, CallKind.COMMAND, use.command, argument("description"))
    if use.tool in _EDITORS:
        path = argument("file_path") or argument("notebook_path")
        return ToolCall(use.id, CallKind.EDIT, files=(EditedFile(path, _new_text(use.arguments)),))
    if use.tool in ("Task", "Agent"):
        return ToolCall(use.id, CallKind.DELEGATION)
    if use.tool == "ExitPlanMode":
        return ToolCall(use.id, CallKind.PLAN, argument("plan").strip())
    if use.tool in ("BashOutput", "TaskOutput"):
        return ToolCall(use.id, CallKind.POLL, argument("bash_id") or argument("task_id"))
    if use.tool in _LOOKUPS or (
        use.tool.startswith("mcp__") and not use.tool.startswith(_OWN_TOOLS)
    ):
        return lookup(use.id, use.tool, use.arguments)
    return None


def _new_text(arguments: Record) -> str:
    edits = fields.tables(arguments.get("edits")) or [arguments]
    texts = (edit.get(key) for edit in edits for key in ("content", "new_string", "new_source"))
    return "\n".join(filter(None, map(fields.text, texts)))


def _result(reply: ToolReply) -> ToolResult:
    text = "\n".join(text for text in reply.texts if not text.startswith(_CLIENTS_NOTES))
    if reply.is_error and _REFUSAL.match(text):
        return ToolResult(reply.call, CallOutcome.REFUSED, "")
    job = _JOB.match(text)
    if job:
        return ToolResult(reply.call, CallOutcome.SUCCEEDED, "", job[1])
    has_failed = reply.is_error
    if text.startswith(("<retrieval_status>", "<status>")):
        has_failed = bool(_POLLED_FAILURE.search(text))
        text = _POLL_MARKUP.sub("", text)
    if text.startswith("Web search results"):
        text = text.partition("\nREMINDER: You MUST")[0]
    if "<system-reminder>" in text:
        text = _REMINDERS.removed_from([text])
    return ToolResult(reply.call, CallOutcome.FAILED if has_failed else CallOutcome.SUCCEEDED, text)
