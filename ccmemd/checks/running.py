"""Finding the checks in `rules/`, and running them."""

import functools
import importlib
import pkgutil
from collections.abc import Iterable, Iterator

from ..claude.files import MEMORY_INDEX
from ..claude.places import Kind
from ..claude.repository import workspace_of
from ..index.read.reader import Reader
from ..index.read.rows import Store
from ..locations import is_within
from ..projects.loaded import current_root
from . import rules
from .findings import Check, Finding, Problem, Scope, SetupProblem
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


def check_setup(around: Surroundings, checks: Iterable[Check]) -> list[tuple[Check, SetupProblem]]:
    return [(c, problem) for c in of_scope(checks, Scope.SETUP) for problem in c.run(around)]


def seat_of(store: Store) -> Seat:
    return Seat._make(getattr(store, field) for field in Seat._fields)


def findings_of(
    reader: Reader, stores: list[Store], *, everywhere: bool = True, start: str | None = None
) -> list[Finding]:
    """By store, and in each the gravest first. Notes that two stores share are checked once.

    Findings with no store come last; without `everywhere`, only those that bear on `stores` or
    on `start`, a folder in which a session could begin.
    """
    starts = [(current_root(reader), start)] if start else []
    around, checks = Surroundings(reader, starts), every_check()
    outside = _setup_findings(around, stores, everywhere)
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
            _finding(store, store.root, check, problem._replace(file=problem.file or front))
            for check, problem in results
        ]
        findings += _gravest_first(found + [f for f in outside if f.store is store])
    return findings + _gravest_first([f for f in outside if f.store is None])


def _setup_findings(around: Surroundings, stores: list[Store], everywhere: bool) -> list[Finding]:
    roots = {store.root for store in stores} | {root for root, _ in around.more_starts}
    findings = []
    for check, (root, about, problem) in check_setup(around, every_check()):
        store = _store_concerned(around, stores, root, about) if about else None
        is_start = about and any(
            is_within(start, about) or about == around.folder_used(root, start)
            for _, start in around.more_starts
        )
        if store or everywhere or is_start or (about is None and root in roots):
            findings.append(_finding(store, root, check, problem))
    return findings


def _store_concerned(
    around: Surroundings, stores: list[Store], root: str, about: str
) -> Store | None:
    for path in (about, around.ask(about, workspace_of, about)):
        matches = [s for s in stores if s.root == root and path and path in (s.path, s.folder)]
        if matches:
            return min(matches, key=lambda store: store.kind not in (Kind.PROJECT, Kind.CUSTOM))
    return None


def _finding(store: Store | None, root: str, check: Check, problem: Problem) -> Finding:
    message, remedy, file, line, notes = problem
    return Finding(
        store, file or "", line, check.code, check.severity, message, remedy, notes, root
    )


def _gravest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.severity.rank, f.code, f.file, f.line))
