"""Notes that the other checks could not see, so that their silence is not taken for a pass."""

from collections.abc import Iterator

from ...claude.files import LARGEST_KEPT
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("unchecked", Severity.ADVICE, Scope.STORE)
def unchecked(subject: Subject) -> Iterator[Problem]:
    limit = f"{LARGEST_KEPT >> 20} MB"
    message = f"ccmemd has no copy of it to check: it is unreadable, or larger than {limit}."
    remedy = f"Make it readable and at most {limit}."
    yield from (Problem(message, remedy, f) for f, digest in subject.digests.items() if not digest)
