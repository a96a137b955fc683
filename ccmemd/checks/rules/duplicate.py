"""The same text in two notes of a store."""

import hashlib
from collections.abc import Iterator

from ...claude import notes
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check


@check("duplicate", Severity.ADVICE, Aspect.STORE, of_pairs=True)
def duplicate(checked: CheckedStore) -> Iterator[Problem]:
    if not checked.takes_index:
        return  # logs repeat themselves
    files = [file for file in checked.notes if file not in checked.conflict_copies]
    originals: dict[bytes, str] = {}
    # The one to keep comes first: listed in MEMORY.md, then the older.
    for file in sorted(files, key=lambda file: (file not in checked.listed, checked.mtimes[file])):
        words = " ".join(notes.body_of(checked.text(file) or "").split())
        if not words:
            continue
        original = originals.setdefault(hashlib.sha256(words.encode()).digest(), file)
        if original != file:
            message = f"It has the same text as {original}."
            # Which of the two is the original changes with their age.
            cause = " ".join(sorted((file, original)))
            yield Problem(message, checked.removal(file), file, notes=(original,), cause=cause)
