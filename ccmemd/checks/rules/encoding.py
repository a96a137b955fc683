"""Notes that are not UTF-8 text. The encoding is named only where the file itself declares it."""

from collections.abc import Iterator

from ...claude.files import in_utf8, wide_encoding
from ...secrets import gate
from .. import fixes
from ..checked_store import CheckedStore
from ..findings import Aspect, Fix, Problem, Severity, check

_REMEDY = "Save it as UTF-8, which is what Claude Code reads."


@check("encoding", Severity.WARNING, Aspect.NOTE)
def encoding(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    if "\ufffd" not in text and "\0" not in text:
        return
    content = checked.content(file) or b""
    name = wide_encoding(content)
    if name:
        can_be_fixed = gate.objection(file, in_utf8(content)) is None
        can_be_fixed &= checked.lookups.may_mend(checked.store) and in_utf8(content) != content
        fix = Fix(fixes.save_as_utf8, (file,)) if can_be_fixed else None
        yield Problem(f"It is saved as {name}, so it cannot be checked or sent.", _REMEDY, fix=fix)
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
