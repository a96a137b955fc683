"""Streaming JSON Lines: transcripts and prompt histories, however torn or large."""

import codecs
import json
from collections.abc import Iterator
from typing import IO, Any

LONGEST_LINE = 16 << 20


def read_lines(stream: IO[bytes], offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from a stream that stands at `offset`, with the offset to resume from after it.

    A line past the limit comes out empty. A last line without its newline may still be growing,
    so the offset stays before it.
    """
    while line := stream.readline(LONGEST_LINE):
        length, tail = len(line), line
        if length == LONGEST_LINE and not line.endswith(b"\n"):
            line = b""
            while tail and not tail.endswith(b"\n"):
                tail = stream.readline(1 << 20)
                length += len(tail)
        if not tail.endswith(b"\n"):
            yield line, offset
            return
        offset += length
        yield line, offset


def parse(text: bytes) -> dict[str, Any]:
    """The object that `text` holds; empty if it holds anything else."""
    try:
        record = json.loads(text.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
