"""Notes saved as UTF-16, as PowerShell does, which neither Claude nor the other checks can read."""

from collections.abc import Iterator

from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("encoding", Severity.WARNING, Scope.NOTE)
def encoding(subject: Subject, file: str, text: str) -> Iterator[Problem]:
    # Its byte order mark is two bytes that UTF-8 does not have.
    if text.startswith("\ufffd\ufffd") and "\0" in text:
        message = "It is saved as UTF-16, so it cannot be checked or searched."
        yield Problem(message, "Save it as UTF-8, which is what Claude Code reads.")
