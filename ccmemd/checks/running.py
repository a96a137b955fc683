"""Finding the checks in `rules/`, and running them."""

import functools
import importlib
import os
import pkgutil
from collections.abc import Iterable, Iterator, Sequence

from ..claude.files import MEMORY_INDEX
from ..claude.repository import workspace_of
from ..index.read import Reader, Store
from ..index.read.checkups import StoreLocation
from ..locations import absolute, is_within
from ..projects.exclusion_refusals import require_included
from ..projects.loaded import current_root, loaded_in
from ..projects.naming import NoStore, find_store, require_on_disk
from ..projects.project import Projects
from ..text.remedy import Remedy
from . import rules
from .checked_store import CheckedStore
from .dismissed import is_dismissed
from .findings import Aspect, Check, Finding, Problem, SetupProblem, Severity, standing
from .lookups import Lookups

Result = tuple[Check, Problem]


@functools.cache
def every_check() -> tuple[Check, ...]:
    checks = []
    for found in pkgutil.iter_modules(rules.__path__):
        module = importlib.import_module(f"{rules.__name__}.{found.name}")
        checks += [member for member in vars(module).values() if isinstance(member, Check)]
    return tuple(dict.fromkeys(checks))


def counted_checks() -> list[Check]:
    """The checks of errors and warnings. Advice may take seconds, and is never counted."""
    return [check for check in every_check() if check.severity is not Severity.ADVICE]


def of_aspect(checks: Iterable[Check], aspect: Aspect) -> list[Check]:
    return [check for check in checks if check.aspect is aspect]


def for_orphans(checks: Iterable[Check]) -> list[Check]:
    """The checks that matter in a store which no session loads: a credential there still works."""
    return [check for check in checks if check.code.startswith("secret")]


def check_notes(checked: CheckedStore, checks: Iterable[Check]) -> Iterator[list[Result]]:
    """The problems in a store, a step at a time, so that the daemon can pause in a large one."""
    for check in of_aspect(checks, Aspect.STORE):
        yield [(check, problem) for problem in check.run(checked)]
    for_each_note = of_aspect(checks, Aspect.NOTE)
    for file in checked.files_to_check:
        text = checked.text(file)
        if text is not None:
            yield [
                (check, problem._replace(file=file))
                for check in for_each_note
                for problem in check.run(checked, file, text)
            ]


def check_place(place: StoreLocation, lookups: Lookups, place_checks: list[Check]) -> list[Result]:
    return [(check, problem) for check in place_checks for problem in check.run(place, lookups)]


def check_setup(lookups: Lookups, checks: Iterable[Check]) -> list[tuple[Check, SetupProblem]]:
    setup_checks = of_aspect(checks, Aspect.SETUP)
    return [(check, problem) for check in setup_checks for problem in check.run(lookups)]


def check_named(
    reader: Reader, wanted: str | None, here: str, *, with_orphans: bool = False
) -> tuple[list[Store], list[Finding]]:
    """The store that an argument names, or every store, and what is found there, dismissed or not.

    An orphan is checked only for secrets, unless it is named or `with_orphans` is set.
    """
    if wanted is None:
        stores = Projects(reader).counted
        return stores, _every_finding(reader, stores, start=here, with_orphans=with_orphans)
    try:
        store = find_store(reader, wanted, here)
    except NoStore:
        # Its settings may be the reason why a workspace has no store.
        folder = os.path.realpath(absolute(wanted, here))
        if not os.path.isdir(folder):
            raise
        findings = _every_finding(reader, [], everywhere=False, start=folder)
        if findings:
            return [], findings
        loaded = loaded_in(reader, folder).store  # a worktree or a subfolder has its repository's
        if not loaded:
            raise
        store = loaded
        here = folder
    require_on_disk(store)
    require_included(store, "read or checked")
    return [store], _every_finding(reader, [store], everywhere=False, here=here, compare=True)


def findings_of(
    reader: Reader,
    stores: list[Store],
    *,
    everywhere: bool = True,
    start: str | None = None,
    checks: Sequence[Check] | None = None,
) -> list[Finding]:
    """The findings that are not dismissed, by store and the gravest first in each."""
    found = _every_finding(reader, stores, everywhere=everywhere, start=start, checks=checks)
    return standing(found)


def is_silenced(reader: Reader, store: Store, code: str) -> bool:
    """Whether a store has findings of this code, and all of them are dismissed."""
    checks = [check for check in every_check() if check.code == code]
    findings = _findings_in(store, Lookups(reader), checks, with_notes=True)
    return bool(findings) and not standing(findings)


def _every_finding(
    reader: Reader,
    stores: list[Store],
    *,
    everywhere: bool = True,
    start: str | None = None,
    here: str | None = None,
    compare: bool = False,
    with_orphans: bool = False,
    checks: Sequence[Check] | None = None,
) -> list[Finding]:
    """The findings by store, the gravest first in each. Shared notes are checked once.

    Findings with no store come last; without `everywhere`, only those that bear on `stores` or
    on `start`, a folder in which a session could begin. `compare`, like `everywhere`, reads the
    notes of all other stores too, for what repeats among them.
    """
    checks = checks or every_check()
    starts = [(current_root(reader), start)] if start else []
    lookups = Lookups(reader, starts, here or start)
    is_spared = everywhere and not with_orphans
    spared = {store.id for store in stores if is_spared and store.is_orphaned}
    outside = setup_findings(lookups, check_setup(lookups, checks), stores, everywhere)
    outside = [one for one in outside if not one.store or one.store.id not in spared]
    if everywhere or compare:
        outside += _findings_across_stores(lookups, [one for one in stores if one.id not in spared])
    outside_by_store: dict[int | None, list[Finding]] = {}
    for finding in outside:
        outside_by_store.setdefault(finding.store.id if finding.store else None, []).append(finding)

    findings = []
    checked_by: dict[str, Store] = {}  # by folder
    for store in sorted(stores, key=lambda store: store.id in spared):
        with_notes = checked_by.setdefault(store.notes_folder, store) is store
        its_checks = for_orphans(checks) if store.id in spared else checks
        found = _findings_in(store, lookups, its_checks, with_notes)
        found += outside_by_store.get(store.id, [])
        if not lookups.may_mend(store):
            found = [finding._replace(fix=None) for finding in found]
        findings += _gravest_first(found)
    return findings + _gravest_first(outside_by_store.get(None, []))


def _findings_in(
    store: Store, lookups: Lookups, checks: Sequence[Check], with_notes: bool
) -> list[Finding]:
    checked = CheckedStore(store, lookups)
    results = check_place(StoreLocation.of(store), lookups, of_aspect(checks, Aspect.PLACE))
    if with_notes:
        results += [result for step in check_notes(checked, checks) for result in step]
    return as_findings(checked, results)


def as_findings(checked: CheckedStore, results: Iterable[Result]) -> list[Finding]:
    store = checked.store
    # A problem of the whole store is shown at this file.
    front = (
        MEMORY_INDEX if MEMORY_INDEX in checked.digests or not checked.notes else checked.notes[0]
    )
    return [
        _finding(checked.lookups, store, store.root, check, problem, front)
        for check, problem in results
    ]


def _findings_across_stores(lookups: Lookups, stores: list[Store]) -> list[Finding]:
    return [
        _finding(lookups, store, store.root, check, problem)
        for check in of_aspect(every_check(), Aspect.ALL_NOTES)
        for store, problem in check.run(lookups, stores)
    ]


def setup_findings(
    lookups: Lookups,
    results: list[tuple[Check, SetupProblem]],
    stores: list[Store],
    everywhere: bool = True,
) -> list[Finding]:
    """The problems outside the stores as findings, each with the store that it bears on."""
    roots = {store.root for store in stores} | {root for root, _ in lookups.more_starts}
    by_place = _stores_by_place(stores)
    findings = []
    for check, (root, about, problem) in results:
        if not everywhere and problem.fix and problem.fix.store not in (None, *stores):
            problem = problem._replace(fix=None)
        if about is None:
            store = None
            is_wanted = root in roots
        else:
            store = by_place.get((root, about))
            store = store or by_place.get((root, lookups.ask(about, workspace_of, about) or ""))
            is_wanted = store is not None or _bears_on_a_start(lookups, root, about)
        if everywhere or is_wanted:
            findings.append(_finding(lookups, store, root, check, problem))
    return findings


def _stores_by_place(stores: list[Store]) -> dict[tuple[str, str], Store]:
    """The stores by root and by workspace or folder. A workspace gives its main memory."""
    by_place: dict[tuple[str, str], Store] = {}
    for store in sorted(stores, key=lambda store: not store.kind.traits.is_default_or_custom):
        for path in filter(None, (store.path, store.folder)):
            by_place.setdefault((store.root, path), store)
    return by_place


def _bears_on_a_start(lookups: Lookups, root: str, about: str) -> bool:
    return any(
        is_within(start, about) or about == lookups.loaded_folders.of(root, start)
        for _, start in lookups.more_starts
    )


def _finding(
    lookups: Lookups,
    store: Store | None,
    root: str,
    check: Check,
    problem: Problem,
    front: str = "",
) -> Finding:
    finding = Finding(
        store=store,
        file=problem.file or front,
        line=problem.line,
        check=check,
        message=problem.message,
        remedy=Remedy.of(problem.remedy),
        notes=problem.notes,
        root=root,
        fix=problem.fix,
        cause=problem.stated_cause,
    )
    holder, files = finding.dismissal
    if any(is_dismissed(lookups.reader, holder, check.code, one, finding.cause) for one in files):
        return finding._replace(is_dismissed=True, fix=None)
    return finding


def _gravest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: (one.severity.rank, one.code, one.file, one.line))
