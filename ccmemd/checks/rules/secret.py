"""Credentials in notes, which go to the model with every session that reads them."""

from collections.abc import Iterator

from ... import secrets
from ...text.display import shell_word
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("secret", Severity.ERROR, Scope.NOTE)
def secret(subject: Subject, file: str, text: str) -> Iterator[Problem]:
    for line, kind in dict.fromkeys(found[:2] for found in secrets.find(text)):
        forget = f"ccmemd forget {subject.store.argument} {shell_word(file)}"
        remedy = f"Revoke it, take it out of the note, then erase the kept versions: `{forget}`"
        yield Problem(f"This line holds a credential ({kind}).", remedy, line=line)
