"""Two sides changed a note, and nobody has merged them."""

from collections.abc import Iterator

from ...claude import conflicts
from ...claude.files import MEMORY_INDEX
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("conflict-markers", Severity.WARNING, Scope.NOTE)
def conflict_markers(subject: Subject, file: str, text: str) -> Iterator[Problem]:
    message = "It holds merge conflict markers, so Claude reads both sides as true."
    remedy = "Keep the right lines, and delete the <<<<<<<, ======= and >>>>>>> lines."
    if file not in subject.conflict_copies:
        yield from (Problem(message, remedy, line=line) for line in conflicts.marker_lines(text))


@check("conflict-copy", Severity.WARNING, Scope.STORE)
def conflict_copy(subject: Subject) -> Iterator[Problem]:
    for file, original in subject.conflict_copies.items():
        message = f"It is a conflict copy of {original}, left by a sync tool or a merge."
        if original not in subject.digests and original not in subject.other_files:
            yield Problem(message, f"Rename it to {original}, which is gone.", file)
            continue
        if (digest := subject.digests.get(file)) and digest == subject.digests.get(original):
            remedy = f"Delete it: {original} has the same text."
        else:
            message += " Claude Code does not load it." * (original == MEMORY_INDEX)
            remedy = f"Merge what only it holds into {original}, then delete it."
        yield Problem(message, remedy, file, notes=(original,))
