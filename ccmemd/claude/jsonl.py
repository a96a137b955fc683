"""Streaming JSON Lines: transcripts and prompt histories, however torn or large."""

import codecs
import json
from collections.abc import Callable, Iterator
from typing import IO, Any

from .damaged_lines import record_spans

LONGEST_LINE = 16 << 20
_CHUNK = 1 << 20

Record = dict[str, Any]
Shrink = Callable[[bytes], bytes]


def read_lines(stream: IO[bytes], offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from a stream that stands at `offset`, with the offset to resume from after it.

    Of a line past the limit only the end comes out, where another record may stand. A last line
    without its newline may still be growing, so the offset stays before it.
    """
    while line := stream.readline(LONGEST_LINE):
        length = len(line)
        tail = line
        if length == LONGEST_LINE and not line.endswith(b"\n"):
            while tail and not tail.endswith(b"\n"):
                line = tail[-_CHUNK:]
                tail = stream.readline(_CHUNK)
                length += len(tail)
            # The comma makes an object that begins right at the cut count as a nested one.
            line = b"," + line + tail if tail else b""
        if not tail.endswith(b"\n"):
            yield line, offset
            return
        offset += length
        yield line, offset


def read_records(
    stream: IO[bytes], offset: int = 0, shrink: Shrink = bytes
) -> Iterator[tuple[Record | None, int]]:
    """Each record, or None for a damaged one, with the offset to resume from after its line.

    On a last line without its newline that offset is the record's own end, so that no record is
    read twice.
    """
    for line, end in read_lines(stream, offset):
        for record, stop in records_in(line, shrink):
            yield record, end if end > offset else offset + stop
        offset = end


def records_in(line: bytes, shrink: Shrink = bytes) -> Iterator[tuple[Record | None, int]]:
    """Each whole record on a line, and None for each run of debris, with its end in the line.

    What follows the last record is debris only once the line has its newline.
    """
    record = parse(shrink(line))
    if record:
        yield record, len(line)
        return
    position = 0
    for start, end in record_spans(line):
        record = parse(shrink(line[start:end]))
        if record:
            if _is_debris(line[position:start]):
                yield None, start
            yield record, end
            position = end
    if line.endswith(b"\n") and _is_debris(line[position:]):
        yield None, len(line)


def _is_debris(text: bytes) -> bool:
    return text.removeprefix(codecs.BOM_UTF8).strip() not in (b"", b"{}")


def parse(text: bytes) -> Record:
    """The object that `text` holds; empty if it holds anything else."""
    try:
        record = json.loads(text.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
