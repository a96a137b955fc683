"""Finding the checks in `rules/`, and running them."""

import functools
import importlib
import os
import pkgutil
from collections.abc import Iterable, Iterator

from ..claude.files import MEMORY_INDEX
from ..claude.kinds import Kind
from ..claude.repository import workspace_of
from ..index.read import Reader, Store
from ..index.read.checkups import StoreLocation
from ..locations import absolute, is_within
from ..projects.loaded import current_root
from ..projects.naming import NoStore, find_store, require_on_disk
from ..projects.project import Projects
from ..text.remedy import Remedy
from . import rules
from .checked_store import CheckedStore
from .findings import Aspect, Check, Finding, Problem, SetupProblem
from .lookups import Lookups

Result = tuple[Check, Problem]


@functools.cache
def every_check() -> tuple[Check, ...]:
    names = (f"{rules.__name__}.{module.name}" for module in pkgutil.iter_modules(rules.__path__))
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    return tuple(dict.fromkeys(member for member in members if isinstance(member, Check)))


def of_aspect(checks: Iterable[Check], aspect: Aspect) -> list[Check]:
    return [check for check in checks if check.aspect is aspect]


def check_notes(checked: CheckedStore, checks: Iterable[Check]) -> Iterator[list[Result]]:
    """A step at a time, so that the daemon can pause inside a large store."""
    for check in of_aspect(checks, Aspect.STORE):
        yield [(check, problem) for problem in check.run(checked)]
    for_each_note = of_aspect(checks, Aspect.NOTE)
    for file in checked.digests:
        if (text := checked.text(file)) is not None:
            yield [
                (check, problem._replace(file=file))
                for check in for_each_note
                for problem in check.run(checked, file, text)
            ]


def check_place(place: StoreLocation, lookups: Lookups, place_checks: list[Check]) -> list[Result]:
    return [(check, problem) for check in place_checks for problem in check.run(place, lookups)]


def check_setup(lookups: Lookups, checks: Iterable[Check]) -> list[tuple[Check, SetupProblem]]:
    return [(c, problem) for c in of_aspect(checks, Aspect.SETUP) for problem in c.run(lookups)]


def check_named(reader: Reader, wanted: str | None, here: str) -> tuple[list[Store], list[Finding]]:
    """The store that an argument names, or every store, and what is found there."""
    if wanted is None:
        stores = Projects(reader).counted
        return stores, findings_of(reader, stores, start=here)
    try:
        store = find_store(reader, wanted, here)
    except NoStore:
        # Its settings may be the reason why a workspace has no store.
        folder = os.path.realpath(absolute(wanted, here))
        if os.path.isdir(folder) and (
            found := findings_of(reader, [], everywhere=False, start=folder)
        ):
            return [], found
        raise
    require_on_disk(store)
    return [store], findings_of(reader, [store], everywhere=False, compare=True)


def findings_of(
    reader: Reader,
    stores: list[Store],
    *,
    everywhere: bool = True,
    start: str | None = None,
    compare: bool = False,
) -> list[Finding]:
    """By store, and in each the gravest first. Notes that two stores share are checked once.

    Findings with no store come last; without `everywhere`, only those that bear on `stores` or
    on `start`, a folder in which a session could begin. `compare`, like `everywhere`, reads the
    notes of all other stores too, for what repeats among them.
    """
    starts = [(current_root(reader), start)] if start else []
    lookups, checks = Lookups(reader, starts), every_check()
    outside = _setup_findings(lookups, stores, everywhere)
    for check in of_aspect(checks, Aspect.ALL_NOTES) if everywhere or compare else ():
        outside += [_finding(s, s.root, check, one) for s, one in check.run(lookups, stores)]
    findings, folders = [], set()
    for store in stores:
        checked = CheckedStore(store, lookups)
        results = check_place(StoreLocation.of(store), lookups, of_aspect(checks, Aspect.PLACE))
        if checked.store.notes_folder not in folders:
            folders.add(checked.store.notes_folder)
            results += [result for step in check_notes(checked, checks) for result in step]
        has_index = MEMORY_INDEX in checked.digests
        front = MEMORY_INDEX if has_index else next(iter(checked.notes), MEMORY_INDEX)
        found = [
            _finding(store, store.root, check, problem._replace(file=problem.file or front))
            for check, problem in results
        ]
        found += [f for f in outside if f.store is store]
        if not lookups.may_mend(store):
            found = [finding._replace(fix=None) for finding in found]
        findings += _gravest_first(found)
    return findings + _gravest_first([f for f in outside if f.store is None])


def _setup_findings(lookups: Lookups, stores: list[Store], everywhere: bool) -> list[Finding]:
    roots = {store.root for store in stores} | {root for root, _ in lookups.more_starts}
    findings = []
    for check, (root, about, problem) in check_setup(lookups, every_check()):
        store = _store_concerned(lookups, stores, root, about) if about else None
        is_start = about and any(
            is_within(start, about) or about == lookups.loaded_folders.of(root, start)
            for _, start in lookups.more_starts
        )
        if not everywhere and problem.fix and problem.fix.store not in (None, *stores):
            problem = problem._replace(fix=None)
        if store or everywhere or is_start or (about is None and root in roots):
            findings.append(_finding(store, root, check, problem))
    return findings


def _store_concerned(lookups: Lookups, stores: list[Store], root: str, about: str) -> Store | None:
    for path in (about, lookups.ask(about, workspace_of, about)):
        matches = [s for s in stores if s.root == root and path and path in (s.path, s.folder)]
        if matches:
            return min(matches, key=lambda store: store.kind not in (Kind.PROJECT, Kind.CUSTOM))
    return None


def _finding(store: Store | None, root: str, check: Check, problem: Problem) -> Finding:
    message, advice, file, line, notes, fix = problem
    remedy = Remedy.of(advice)
    return Finding(
        store, file or "", line, check.code, check.severity, message, remedy, notes, root, fix
    )


def _gravest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.severity.rank, f.code, f.file, f.line))
