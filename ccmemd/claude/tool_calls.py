"""The tool calls and their results, as Claude Code's transcripts record them."""

import os
from typing import NamedTuple

from . import fields
from .jsonl import Record
from .names import typed_path

SHELLS = ("Bash", "PowerShell")


class ToolUse(NamedTuple):
    id: str
    tool: str
    arguments: Record

    @property
    def command(self) -> str:
        """The command line, if the tool is a shell."""
        return fields.text(self.arguments.get("command")) if self.tool in SHELLS else ""


class ToolReply(NamedTuple):
    call: str
    is_error: bool
    texts: list[str]


def blocks_in(record: Record) -> list[Record]:
    """The blocks of a record's message. One that is plain text has none."""
    return fields.tables(fields.table(record.get("message")).get("content"))


def uses_in(record: Record) -> list[ToolUse]:
    return [
        ToolUse(
            fields.identifier(block.get("id")),
            fields.text(block.get("name")),
            fields.table(block.get("input")),
        )
        for block in blocks_in(record)
        if block.get("type") == "tool_use"
    ]


def folders_in(record: Record, *, except_for: tuple[str, ...] = ()) -> list[str]:
    """The folders whose files a record's calls read, search or edit, or that it attaches with `@`.

    `except_for` names the tools to pass over.
    """
    typed = []
    if "attachment" in record:
        typed.append(_folder_of(fields.table(record["attachment"]).get("filename")))
    for use in uses_in(record) if record.get("type") == "assistant" else ():
        if use.tool not in except_for:
            file = use.arguments.get("file_path") or use.arguments.get("notebook_path")
            typed += [_folder_of(file), fields.text(use.arguments.get("path"))]
    if not any(typed):
        return []
    paths = (typed_path(one, fields.text(record.get("cwd"))) for one in typed if one)
    return [path for path in paths if path]


def replies_in(record: Record) -> list[ToolReply]:
    return [
        ToolReply(
            fields.identifier(block.get("tool_use_id")),
            bool(block.get("is_error")),
            fields.blocks(block.get("content"), ["text"]),
        )
        for block in blocks_in(record)
        if block.get("type") == "tool_result"
    ]


def _folder_of(file: object) -> str:
    return os.path.dirname(file) if isinstance(file, str) else ""
