"""Notes that the other checks could not see, so that their silence is not taken for a pass."""

from collections.abc import Iterator

from ...claude.files import LARGEST_KEPT
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("unchecked", Severity.ADVICE, Scope.STORE)
def unchecked(subject: Subject) -> Iterator[Problem]:
    for file in (file for file, digest in subject.digests.items() if not digest):
        if subject.sizes[file] > LARGEST_KEPT:
            cause, remedy = f"larger than {LARGEST_KEPT >> 20} MB", "Split it, or shorten it."
        else:
            cause, remedy = "unreadable", "Make it readable."
        yield Problem(f"It is {cause}, so ccmemd does not keep, search or check it.", remedy, file)
