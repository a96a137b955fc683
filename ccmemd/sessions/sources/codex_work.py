"""Codex's tool calls and results, as far as they are work that is worth recalling."""

import re
import shlex

from ...claude import fields, jsonl
from ...claude.jsonl import Record
from ..model import CallKind, CallOutcome, EditedFile, ToolCall, ToolResult
from ..work import lookup

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
RESULTS = ("function_call_output", "custom_tool_call_output")
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell_call")
_PATCHING = re.compile(r"(?:cd \S+ && )?apply_?patch\b")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_ADDED_LINE = re.compile(r"^\+(.*)", re.MULTILINE)
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Exit code|Wall time|Process \w+|Original token count|Total output lines)"
    r"\b.*\n)++Output:\n?"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d+)")
_JOB = re.compile(r"running with session ID (\d+)")
_REFUSAL = re.compile(
    r"[^\n]{0,300}(?:rejected by user|Rejected\()|(?:exec command|patch) rejected"
    r"|failed to parse function arguments|unsupported (?:custom tool )?call|approval policy is"
)
_FAILURE = re.compile(
    r"apply_patch verification failed|tool call error|failed in sandbox|execution error"
    r"|exec_command failed"
)


def calls_in(item: Record) -> tuple[ToolCall, ...]:
    call = fields.identifier(item.get("call_id"))
    tool = fields.text(item.get("name") or item.get("type"))
    arguments = fields.table(item.get("action")) or _parsed(item.get("arguments"))
    if tool == "apply_patch":
        return (_patch(call, fields.text(item.get("input") or arguments.get("input"))),)
    if tool in _SHELLS:
        line = _command_line(arguments.get("command") or arguments.get("cmd"))
        workdir = fields.text(arguments.get("workdir") or arguments.get("working_directory"))
        if _PATCHING.match(line):
            return (_patch(call, line)._replace(workdir=workdir),)
        description = fields.text(arguments.get("justification"))
        return (
            (ToolCall(call, CallKind.COMMAND, line, description, workdir=workdir),) if line else ()
        )
    if tool == "write_stdin":
        kind = CallKind.TYPING if arguments.get("chars") else CallKind.POLL
        return (ToolCall(call, kind, str(arguments.get("session_id"))),)
    tool = "__".join(filter(None, [fields.text(item.get("namespace")).rstrip("_"), tool]))
    if "__" in tool and "ccmemd__" not in tool:  # an MCP server's
        return (lookup(call, tool, arguments),)
    return ()


def results_in(item: Record) -> tuple[ToolResult, ...]:
    call = fields.identifier(item.get("call_id"))
    text = _output_text(item.get("output"))
    exit_code = None
    job = None
    header = _HEADER.match(text)
    wrapped = _parsed(text) if text.startswith('{"output"') else {}
    if header:
        stated = _EXIT_CODE.search(header[0])
        exit_code = stated[1] if stated else None
        job = _JOB.search(header[0])
        text = text[header.end() :]
    elif wrapped:
        exit_code = str(fields.table(wrapped.get("metadata")).get("exit_code") or 0)
        text = fields.text(wrapped.get("output"))
    elif _REFUSAL.match(text):
        return (ToolResult(call, CallOutcome.REFUSED, ""),)
    elif _FAILURE.match(text):
        return (ToolResult(call, CallOutcome.FAILED, text),)
    if exit_code not in (None, "0"):
        return (ToolResult(call, CallOutcome.FAILED, f"Exit code {exit_code}\n{text}"),)
    return (ToolResult(call, CallOutcome.SUCCEEDED, text, job[1] if job else ""),)


def _parsed(value: object) -> Record:
    return jsonl.parse(fields.text(value).encode())


def _command_line(command: object) -> str:
    """A list of arguments as it would be typed, and `bash -lc SCRIPT` as the script alone."""
    if not isinstance(command, list):
        return fields.text(command)
    words = list(map(fields.text, command))
    if len(words) == 3 and words[1] in ("-c", "-lc", "-Command"):
        return words[2]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def _patch(call: str, patch: str) -> ToolCall:
    _, *pieces = _PATCHED_FILE.split(patch)
    files = (
        EditedFile(path.strip(), "\n".join(_ADDED_LINE.findall(changes)))
        for path, changes in zip(pieces[::2], pieces[1::2], strict=True)
    )
    return ToolCall(call, CallKind.EDIT, files=tuple(files))


def _output_text(output: object) -> str:
    """An output is text, or a list of blocks, which an MCP tool's has once more as JSON."""
    if isinstance(output, str) and output.startswith('[{"'):
        output = _parsed(f'{{"blocks": {output}}}').get("blocks") or output
    return "\n".join(fields.blocks(output, ["text", "input_text"]))
