"""More notes than Claude Code's recall looks at."""

from collections.abc import Iterator

from ...claude.loading import MOST_RECALLED
from ...text.display import count
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("over-recall-cap", Severity.ADVICE, Scope.STORE)
def over_recall_cap(subject: Subject) -> Iterator[Problem]:
    if subject.takes_index and len(subject.notes) > MOST_RECALLED:
        oldest = sorted(subject.notes, key=subject.mtimes.__getitem__)[:-MOST_RECALLED]
        message = (
            f"The store has {count(len(subject.notes), 'note')}, and recall considers only the "
            f"newest {MOST_RECALLED}. The oldest is {oldest[0]}."
        )
        remedy = "Merge notes, or retire old ones with `ccmemd note remove`."
        yield Problem(message, remedy, notes=tuple(oldest))
