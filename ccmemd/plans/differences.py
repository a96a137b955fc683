"""What differs between two states of a file, line by line."""

import difflib
import io
import re
from collections.abc import Collection

from ..claude.files import decode, encode
from ..secrets.masking import Mask

# difflib is quadratic at worst. Past this many pairs of lines, a change is shown as a replacement.
_MOST_PAIRS = 4_000_000


def hunks(old: bytes, new: bytes, context: int = 3, *, masked: bool = False) -> list[str]:
    """The body of a unified diff, without line ends.

    Secrets are masked after the comparison, so a changed one still shows as a change.
    """
    before, after = _lines(old), _lines(new)
    mask = Mask("".join(before), "".join(after)).line if masked else str
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    head, tail = max(0, head - context), max(0, tail - context)
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    if len(before) * len(after) > _MOST_PAIRS:
        lines = [f"@@ -1,{len(before)} +1,{len(after)} @@\n"]
        lines += [f"-{line}" for line in before] + [f"+{line}" for line in after]
    elif after and not old:  # the commonest change, and difflib is slow to start
        lines = [f"@@ -0,0 +1{f',{len(after)}' * (len(after) > 1)} @@\n"]
        lines += [f"+{line}" for line in after]
    else:
        lines = list(difflib.unified_diff(before, after, n=context))[2:]
    shown = []
    for line in lines:
        if head and line.startswith("@@"):
            line = re.sub(r"(?<=[-+])\d+", lambda start: str(int(start[0]) + head), line)
        shown.append(line[0] + mask(line[1:].removesuffix("\n")))
        if not line.endswith("\n"):
            shown.append("\\ No newline at end of file")
    return shown


def separate_hunks(old: bytes, new: bytes, *, masked: bool = False) -> list[list[str]]:
    """Each run of changed lines by itself, beginning with its header."""
    parts: list[list[str]] = []
    for line in hunks(old, new, 0, masked=masked):
        if line.startswith("@@"):
            parts.append([])
        parts[-1].append(line)
    return parts


def with_hunks_reverted(old: bytes, new: bytes, numbers: Collection[int]) -> bytes:
    """`new`, with those of `separate_hunks` taken back."""
    before, after = _lines(old), _lines(new)
    for number, (header, *_) in reversed(list(enumerate(separate_hunks(old, new)))):
        if number in numbers:
            was, now = map(_span, header.split()[1:3])
            after[now] = before[was]
    return encode("".join(after))


def _span(header_range: str) -> slice:
    """An empty range names the line before it."""
    start, _, length = header_range[1:].partition(",")
    first = int(start) - (length != "0")
    return slice(first, first + int(length or 1))


def _lines(content: bytes) -> list[str]:
    return io.StringIO(decode(content), newline="\n").readlines()


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(one), len(other)))
