"""Finding the checks in `rules/`, and running them."""

import functools
import importlib
import pkgutil
from collections.abc import Iterable, Iterator

from ..claude.files import MEMORY_INDEX
from ..index.reader import Reader
from ..index.records import Store
from . import rules
from .findings import Check, Finding, Problem, Scope
from .subject import Subject
from .surroundings import Seat, Surroundings

Result = tuple[Check, Problem]


@functools.cache
def every_check() -> tuple[Check, ...]:
    names = (f"{rules.__name__}.{module.name}" for module in pkgutil.iter_modules(rules.__path__))
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    return tuple(dict.fromkeys(member for member in members if isinstance(member, Check)))


def of_scope(checks: Iterable[Check], scope: Scope) -> list[Check]:
    return [check for check in checks if check.scope is scope]


def check_notes(subject: Subject, checks: Iterable[Check]) -> Iterator[list[Result]]:
    """A step at a time, so that the daemon can pause inside a large store."""
    for check in of_scope(checks, Scope.STORE):
        yield [(check, problem) for problem in check.run(subject)]
    for_each_note = of_scope(checks, Scope.NOTE)
    for file in subject.digests:
        if (text := subject.text(file)) is not None:
            yield [
                (check, problem._replace(file=file))
                for check in for_each_note
                for problem in check.run(subject, file, text)
            ]


def check_place(seat: Seat, around: Surroundings, place_checks: list[Check]) -> list[Result]:
    return [(check, problem) for check in place_checks for problem in check.run(seat, around)]


def seat_of(store: Store) -> Seat:
    return Seat._make(getattr(store, field) for field in Seat._fields)


def findings_of(reader: Reader, stores: Iterable[Store]) -> list[Finding]:
    """By store, and in each the gravest first. Notes that two stores share are checked once."""
    around, checks = Surroundings(reader), every_check()
    findings, folders = [], set()
    for store in stores:
        subject = Subject(store, around)
        results = check_place(seat_of(store), around, of_scope(checks, Scope.PLACE))
        if subject.folders[-1] not in folders:
            folders.add(subject.folders[-1])
            results += [result for step in check_notes(subject, checks) for result in step]
        has_index = MEMORY_INDEX in subject.digests
        front = MEMORY_INDEX if has_index else next(iter(subject.notes), MEMORY_INDEX)
        found = [
            Finding(store, file or front, line, check.code, check.severity, message, remedy, notes)
            for check, (message, remedy, file, line, notes) in results
        ]
        findings += sorted(found, key=lambda f: (f.severity.rank, f.code, f.file, f.line))
    return findings
