"""A MEMORY.md that lies near a store, where Claude Code never looks for one."""

from collections.abc import Iterator

from ...claude.files import MEMORY_INDEX
from ...text.display import short_path
from ..findings import Problem, Scope, SetupProblem, Severity, check
from ..stray_indexes import Stray, strays
from ..surroundings import Surroundings


@check("misplaced-index", Severity.WARNING, Scope.SETUP)
def misplaced_index(around: Surroundings) -> Iterator[SetupProblem]:
    for stray in strays(around):
        where = "beside memory/, not inside it" if stray.store else "in no workspace's store"
        message = f"Claude Code does not load {short_path(stray.file)}: it lies {where}."
        problem = Problem(message, _remedy(around, stray), stray.file)
        yield SetupProblem(stray.root, stray.store, problem)


def _remedy(around: Surroundings, stray: Stray) -> str:
    if stray.store is None:
        return (
            "Move its lines and notes into the store of the workspace that they are about, or "
            f"what holds everywhere into {short_path(stray.root)}/CLAUDE.md."
        )
    index = f"{stray.store}/{MEMORY_INDEX}"
    if around.is_missing(index):
        return f"Move it to {short_path(index)}, with any notes that lie beside it."
    return f"Add its lines to {short_path(index)}, then delete it."
