"""The tool calls and their results, as Claude Code's transcripts record them."""

from typing import NamedTuple

from . import fields
from .jsonl import Record


class ToolUse(NamedTuple):
    id: str
    tool: str
    arguments: Record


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
