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
