"""Opening and streaming the agents' logs, which are only ever read."""

import contextlib
import errno
import importlib
import re
import sys
from collections.abc import Iterator
from typing import IO

from ..claude import jsonl
from ..claude.damaged_lines import JSON_TOKEN
from ..claude.files import open_regular
from .model import Fact, Log

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_LARGEST_VALUE = 1 << 20
_DEEPEST = 500
_ENCODED = re.compile(rb'"[A-Za-z0-9+/=:;,]{4096,}+"')  # base64, bare or as a data: URL
_QUOTE = ord('"')


@contextlib.contextmanager
def open_log(path: str) -> Iterator[IO[bytes]]:
    """The decompressed bytes. Whatever is wrong with the file comes out as an OSError."""
    with open_regular(path, follow=True) as stream:
        if not path.endswith(".zst"):
            yield stream
            return
        zstd = importlib.import_module(_ZSTD)
        try:
            with zstd.open(stream) as decompressed:
                yield decompressed
        except (zstd.ZstdError, EOFError):
            raise OSError(errno.EIO, "not a whole Zstandard file", path) from None


def read_facts(log: Log, stream: IO[bytes], offset: int = 0) -> Iterator[tuple[Fact | None, int]]:
    """For each record, the stream standing at `offset`: what it says, and where it ends."""
    if log.path.endswith(".json"):
        yield log.read(jsonl.parse(stream.read(_LARGEST_VALUE))), 0
        return
    for part in () if offset else log.earlier:
        with open_log(part.path) as earlier:
            for fact, end in _read_lines(log, earlier, 0):
                if end > part.length:
                    break
                yield fact, 0
    yield from _read_lines(log, stream, offset)


def first_directory(log: Log) -> str | None:
    """Where a transcript's session began, read from as few records as it takes."""
    with open_log(log.path) as stream:
        return next((fact.cwd for fact, _ in read_facts(log, stream) if fact and fact.cwd), None)


def _read_lines(log: Log, stream: IO[bytes], offset: int) -> Iterator[tuple[Fact | None, int]]:
    for record, end in jsonl.read_records(stream, offset, _without_bulk):
        yield log.read(record) if record else Fact(is_damaged=True), end


def _without_bulk(line: bytes) -> bytes:
    """A line of JSON without its pictures, and with null for each value that is still too large.

    Parsing can take twenty times a line's size. The innermost values go first, so that a
    prompt survives the dump beside it.
    """
    if len(line) <= _LARGEST_VALUE:
        return line
    kept = bytearray()
    openings: list[int] = []
    position = 0
    for token in JSON_TOKEN.finditer(line):
        start, end = token.span()
        kept += line[position:start]
        position = end
        if line[start] == _QUOTE:
            is_bulk = end - start > _LARGEST_VALUE or _ENCODED.fullmatch(line, start, end)
            kept += b'""' if is_bulk else token[0]
        elif line[start] in b"[{" and len(openings) < _DEEPEST:
            openings.append(len(kept))
            kept += token[0]
        elif line[start] in b"]}" and openings:
            kept += token[0]
            opening = openings.pop()
            if len(kept) - opening > _LARGEST_VALUE and openings:
                kept[opening:] = b"null"
        else:
            return b""
    return bytes(kept) if len(kept) <= 2 * _LARGEST_VALUE else b""
