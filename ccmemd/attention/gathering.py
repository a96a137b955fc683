"""The one list of concerns, gathered from the files in `kinds/`."""

import functools
import importlib
import os
from collections.abc import Callable, Iterable
from types import ModuleType

from ..projects.project import Projects
from ..text.times import iso
from . import kinds
from .concern import Concern, ConcernKind, Finder
from .situation import Situation


def concerns(
    situation: Situation, wanted: Callable[[ConcernKind], bool] = lambda _: True
) -> list[Concern]:
    """Everything that needs attention, the gravest first and with each kind together.

    No work is done for a kind that is not `wanted`. Concerns with no project are always included.
    """
    return _gather(every_finder(), situation, wanted)


def concerns_at_start(situation: Situation) -> list[Concern]:
    """The urgent concerns and those that are for the model, for a session that is starting."""
    return _gather(finders_in(kinds), situation, lambda kind: kind.is_told_at_start)


def _gather(
    finders: Iterable[Finder], situation: Situation, wanted: Callable[[ConcernKind], bool]
) -> list[Concern]:
    found: list[Concern] = []
    for finder in finders:
        if not any(map(wanted, finder.kinds)):
            continue
        if not finder.needs_folder:
            found += [
                concern
                for concern in finder.find(situation)
                if concern.project is None or situation.covers(concern.project)
            ]
        elif situation.folder:
            found += finder.find(situation)
    found = [concern for concern in found if wanted(concern.kind)]
    return sorted(found, key=_gravest_first)


def _gravest_first(concern: Concern) -> tuple[int, bool, str]:
    return concern.kind.severity.rank, concern.kind.is_a_count, concern.kind.name


def summarised(found: Iterable[Concern]) -> list[Concern]:
    """The list for a view of the whole home, in which a summary stands for all its parts."""
    one_of_each = {id(concern.part_of or concern): concern for concern in found}
    return [concern.summarised for concern in one_of_each.values()]


def by_kind(found: Iterable[Concern]) -> dict[ConcernKind, list[Concern]]:
    groups: dict[ConcernKind, list[Concern]] = {}
    for concern in found:
        groups.setdefault(concern.kind, []).append(concern)
    return groups


def as_json(concern: Concern, projects: Projects) -> dict[str, object]:
    store = concern.store
    remedy = concern.best_command
    return {
        "kind": concern.kind.name,
        "severity": concern.kind.severity,
        "project": projects.key_of(store) if store else None,
        "store": store.name if store else None,
        "since": iso(concern.since),
        "message": concern.message,
        "command": remedy.command if remedy else None,
    }


def every_finder() -> tuple[Finder, ...]:
    from .kinds import not_urgent

    return finders_in(kinds) + finders_in(not_urgent)


@functools.cache
def finders_in(package: ModuleType) -> tuple[Finder, ...]:
    # pkgutil would list the files too, but the hook cannot wait for its imports.
    files = sorted(os.listdir(package.__path__[0]))
    names = [file[:-3] for file in files if file.endswith(".py") and file[0].isalpha()]
    modules = [importlib.import_module(f"{package.__name__}.{name}") for name in names]
    members = (member for module in modules for member in vars(module).values())
    return tuple(dict.fromkeys(member for member in members if isinstance(member, Finder)))
