"""What differs between two states of a file, line by line."""

import difflib
import re

from ..secrets.masking import Mask

# difflib is quadratic at worst. Past this many pairs of lines, a change is shown as a replacement.
_MOST_PAIRS = 4_000_000


def hunks(old: bytes, new: bytes, context: int = 3, *, masked: bool = False) -> list[str]:
    """The body of a unified diff, without line ends.

    Secrets are masked after the comparison, so a changed one still shows as a change.
    """
    before, after = _lines(old), _lines(new)
    mask = Mask("".join(before), "".join(after)) if masked else Mask()
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    head, tail = max(0, head - context), max(0, tail - context)
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    if len(before) * len(after) > _MOST_PAIRS:
        lines = [f"@@ -1,{len(before)} +1,{len(after)} @@\n"]
        lines += [f"-{line}" for line in before] + [f"+{line}" for line in after]
    else:
        lines = list(difflib.unified_diff(before, after, n=context))[2:]
    shown = []
    for line in lines:
        if line.startswith("@@"):
            line = re.sub(r"(?<=[-+])\d+", lambda start: str(int(start[0]) + head), line)
        shown.append(line[0] + mask.line(line[1:].removesuffix("\n")))
        if not line.endswith("\n"):
            shown.append("\\ No newline at end of file")
    return shown


def _lines(content: bytes) -> list[str]:
    return re.findall(r"[^\n]+\n?|\n", content.decode("utf-8", "surrogateescape"))


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(one), len(other)))
