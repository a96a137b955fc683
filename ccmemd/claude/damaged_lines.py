"""Finding the whole records on a line of JSON that a crash or a second writer has damaged.

An opening such as `{"type":` cannot stand inside a JSON string, where its quotes would be escaped.
The line is therefore cut before each one, and every stretch starts in a known state however the
one before it was torn. What precedes an opening tells a new record from a nested object.
"""

import itertools
import re
from collections.abc import Iterator

_OPENING = re.compile(rb'\{\s*+"[\w$-]++"\s*+:')
_CUT = re.compile(_OPENING.pattern + rb"|\0++")
# A string, with its closing quote as a group if it has one, or a bracket.
JSON_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+(")?|[\[\]{}]', re.DOTALL)
_CONTINUATION = re.compile(rb"\s*+[,\]}]")
# These fields of a record never hold an object, so one that follows them is the next record.
_SCALAR_FIELD = re.compile(
    rb'"(?:type|subtype|cwd|timestamp|ts|version|uuid|id|slug|display|project|text|summary|role'
    rb"|operation|entrypoint|is[A-Z]\w*|\w+_(?:id|name|at|type)"
    rb'|\w+(?:Id|Uuid|Number|Url|Repository|Title|Name|Branch|Type|Cwd|Mode|Prompt))"\s*:$'
)
_LONGEST_FIELD = 80


def record_spans(line: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each balanced object that is not part of another, in one pass."""
    brackets = bytearray()  # those that are open
    outer: int | None = None  # where the outermost object began, unless it is a nested one
    inner: int | None = None  # where an object began in place of one of its scalars
    before = b""
    is_in_string = False
    cuts = (cut.start() for cut in _CUT.finditer(line))
    for start, end in itertools.pairwise(itertools.chain([0], cuts, [len(line)])):
        if not _OPENING.match(line, start, end):
            brackets.clear()
            before = line[start:end].rstrip()
            is_in_string = False
            continue
        if is_in_string or not _expects_value(before, brackets):
            brackets.clear()
            outer = start
            inner = None
        elif not brackets:
            outer = inner = None
        elif len(brackets) == 1 and outer is not None:
            inner = start if _SCALAR_FIELD.search(before[-_LONGEST_FIELD:]) else None
        closed, is_in_string = _follow(brackets, line, start, end)
        if not brackets:
            # The first part of a record can be lost, right up to one of its nested objects.
            if outer is not None and not _CONTINUATION.match(line, closed):
                yield outer, closed
        elif len(brackets) == 1 and inner is not None:
            could_go_on = end == len(line) and not line.endswith(b"\n")
            if not could_go_on and not line[closed:end].strip():
                yield inner, closed
            inner = None
        before = line[start:end].rstrip()


def _expects_value(before: bytes, brackets: bytearray) -> bool:
    if before.endswith(b","):
        return not brackets.endswith(b"{")
    if before.endswith(b":"):
        return before[:-1].rstrip()[-1:] in (b'"', b"\0", b"")
    return before.endswith(b"[")


def _follow(brackets: bytearray, line: bytes, start: int, end: int) -> tuple[int, bool]:
    """Update the open brackets. Returns where the last one closed, and if a string is left open."""
    closed = start
    for token in JSON_TOKEN.finditer(line, start, end):
        first = line[token.start()]
        if first in b"[{":
            brackets.append(first)
        elif first in b"]}":
            brackets.pop()
            closed = token.end()
            if not brackets:
                break
        elif not token[1]:
            return closed, True
    return closed, False
