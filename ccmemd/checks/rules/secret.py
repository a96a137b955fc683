"""Credentials in notes, which go to the model with every session that reads them."""

from collections.abc import Iterator

from ... import secrets
from ...secrets import gate
from ...text.remedy import Remedy
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check


@check("secret", Severity.ERROR, Aspect.NOTE)
def secret(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    objections = gate.objections(file, checked.content(file) or b"")
    values = _values_by_line(text) if objections else {}
    for objection in objections:
        if objection.kind is None:
            continue  # the check of encodings tells of that
        if objection.line is None:
            message = f"Its name holds a credential ({objection.kind})."
            steps = "Revoke it, rename the note, then erase the kept versions"
        else:
            message = f"This line holds a credential ({objection.kind})."
            steps = "Revoke it, take it out of the note, then erase the kept versions"
        remedy = Remedy(steps, ("forget", checked.store.selector, file))
        cause = values.get(objection.line, objection.kind)
        yield Problem(message, remedy, line=objection.line or 1, cause=cause)


def _values_by_line(text: str) -> dict[int | None, str]:
    """The credentials that begin on each line, so that a dismissal ends when one is replaced."""
    text = text.replace("\0", "")  # as the gate reads a wide encoding
    values: dict[int | None, str] = {}
    for line, _, start, end in secrets.find(text):
        values[line] = f"{values.get(line, '')} {text[start:end]}"
    return values


@check("secret-kept", Severity.ADVICE, Aspect.STORE)
def secret_kept(checked: CheckedStore) -> Iterator[Problem]:
    message = "A credential was taken out of this note, but ccmemd keeps a version that holds it."
    for credential in checked.lookups.kept_credentials.get(checked.store.id, ()):
        remedy = credential.forgetting("Revoke it, and erase the kept versions")
        yield Problem(message, remedy, credential.file, cause=str(credential.event))
