"""Whether a finding is dismissed. The hook asks too, so this imports none of the checks."""

import os

from ..disk.digests import fingerprint
from ..index.read import Reader, Store, dismissals
from ..projects.lineage import Lineage


def is_dismissed(reader: Reader, store: Store | None, code: str, file: str, cause: str) -> bool:
    """Whether a person has dismissed this finding, and its cause is still the same.

    `file` is the note's name in the store, and `cause` is that of the check's `Problem`.
    """
    if not dismissals.has_any_of(reader, code):
        return False
    made = dismissals.dismissed_in(reader, key_of(code, file, cause))
    if not made:
        return False
    holders = stores_that_speak_for(reader, store)
    made = [(holder, at) for holder, at in made if holder in holders]
    if store is None or not made:
        return bool(made)
    lineage = Lineage(reader)
    return any(lineage.had_store_at(store, holder or 0, at) for holder, at in made)


def key_of(code: str, file: str, cause: str) -> str:
    """What a dismissal is kept under: a hash, so that the index gains no name and no text."""
    if os.path.isabs(file):  # a settings file, say, which moves with its workspace
        file = os.path.basename(file)
    return fingerprint((code, file, " ".join(cause.split()))).hex()


def stores_that_speak_for(reader: Reader, store: Store | None) -> set[int | None]:
    """The ids of the stores whose dismissals hold in this one.

    They are the stores that it had before a relink, and those that link to the same notes.
    """
    if store is None:
        return {None}
    linked = (one.id for one in reader.stores_in(store.notes_folder))
    return {*Lineage(reader).sources(store), *linked}
