"""The same text in two notes of a store."""

import hashlib
from collections.abc import Iterator

from ...claude import notes
from ...text.display import shell_word
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("duplicate", Severity.ADVICE, Scope.STORE)
def duplicate(subject: Subject) -> Iterator[Problem]:
    if not subject.takes_index:
        return  # logs repeat themselves
    listed, files = subject.listed, [f for f in subject.notes if f not in subject.conflict_copies]
    originals: dict[bytes, str] = {}
    # The one to keep comes first: listed in MEMORY.md, then the older.
    for file in sorted(files, key=lambda file: (file not in listed, subject.mtimes[file])):
        note = notes.parse(subject.text(file) or "")
        if not (words := " ".join(note.body.split())):
            continue
        original = originals.setdefault(hashlib.sha256(words.encode()).digest(), file)
        if original != file:
            remedy = f"ccmemd note remove {shell_word(file)} --store {subject.store.argument}"
            yield Problem(f"It has the same text as {original}.", remedy, file, notes=(original,))
