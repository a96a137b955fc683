"""Credentials in notes, which go to the model with every session that reads them."""

from collections.abc import Iterator

from ... import secrets
from ...text.remedy import Remedy
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check


@check("secret", Severity.ERROR, Aspect.NOTE)
def secret(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    for line, kind in dict.fromkeys(found[:2] for found in secrets.find(text)):
        steps = "Revoke it, take it out of the note, then erase the kept versions"
        remedy = Remedy(steps, ("forget", checked.store.selector, file))
        yield Problem(f"This line holds a credential ({kind}).", remedy, line=line)


@check("secret-kept", Severity.ADVICE, Aspect.STORE)
def secret_kept(checked: CheckedStore) -> Iterator[Problem]:
    message = "A credential was taken out of this note, but ccmemd keeps a version that holds it."
    for one in checked.lookups.kept_credentials:
        if one.store.id == checked.store.id:
            yield Problem(
                message, one.forgetting("Revoke it, and erase the kept versions"), one.file
            )
