"""Credentials in notes, which go to the model with every session that reads them."""

from collections.abc import Iterator

from ... import secrets
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject

_REMEDY = "Revoke it and take it out of the note; `ccmemd forget` erases the versions we keep."


@check("secret", Severity.ERROR, Scope.NOTE)
def secret(subject: Subject, file: str, text: str) -> Iterator[Problem]:
    for line, kind in dict.fromkeys(found[:2] for found in secrets.find(text)):
        yield Problem(f"This line holds a secret: {kind}.", _REMEDY, line=line)
