"""Notes that are not UTF-8 text. The encoding is named only where the file itself declares it."""

import codecs
from collections.abc import Iterator

from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check

_MARKS = {
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),  # first: it begins as UTF-16's does
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_REMEDY = "Save it as UTF-8, which is what Claude Code reads."


@check("encoding", Severity.WARNING, Aspect.NOTE)
def encoding(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    if "\ufffd" not in text and "\0" not in text:
        return
    content = checked.content(file) or b""
    for name, marks in _MARKS.items():
        if content.startswith(marks):
            yield Problem(f"It is saved as {name}, so it cannot be checked or searched.", _REMEDY)
            return
    try:
        content.decode()
    except UnicodeDecodeError as error:
        message = "It is not valid UTF-8, so some of its characters reach Claude garbled."
        yield Problem(message, _REMEDY, line=content.count(b"\n", 0, error.start) + 1)
    else:
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            yield Problem("It holds NUL bytes, so it is not plain UTF-8 text.", _REMEDY, line=line)
