"""Two sides changed a note, and nobody has merged them."""

from collections.abc import Iterator

from ...claude import conflict_signs
from ...claude.files import MEMORY_INDEX
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check


@check("conflict-markers", Severity.WARNING, Aspect.NOTE)
def conflict_markers(checked: CheckedStore, file: str, text: str) -> Iterator[Problem]:
    message = "It holds merge conflict markers, so Claude reads both sides as true."
    remedy = "Keep the right lines, and delete the <<<<<<<, ======= and >>>>>>> lines."
    if file not in checked.conflict_copies:
        for number, line in enumerate(conflict_signs.marker_lines(text)):
            yield Problem(message, remedy, line=line, cause=str(number))


@check("conflict-copy", Severity.WARNING, Aspect.STORE)
def conflict_copy(checked: CheckedStore) -> Iterator[Problem]:
    other_files = set(checked.other_files)
    for file, original in checked.conflict_copies.items():
        message = f"It is a conflict copy of {original}, left by a sync tool or a merge."
        if original not in checked.digests and original not in other_files:
            yield Problem(message, f"Rename it to {original}, which is gone.", file)
            continue
        digest = checked.digests.get(file)
        if digest and digest == checked.digests.get(original):
            remedy = f"Delete it: {original} has the same text."
        else:
            if original == MEMORY_INDEX:
                message += " Claude Code does not load it."
            remedy = f"Merge what only it holds into {original}, then delete it."
        yield Problem(message, remedy, file, notes=(original,))
