"""Finding what `check --fix` would mend, without running every check on every store."""

from ..index.read import Reader, Store, checkups
from . import running
from .checked_store import CheckedStore
from .findings import Finding
from .lookups import Lookups
from .rules.frontmatter import cut_on_one_line
from .rules.unindexed import unindexed

_FIXABLE_ADVICE = (unindexed, cut_on_one_line)


def fixable_findings(reader: Reader, stores: list[Store]) -> list[Finding]:
    """The findings for these stores that have a fix."""
    suspects = _worth_checking(reader, stores)
    if not suspects:
        return []
    checks = [*running.counted_checks(), *_FIXABLE_ADVICE]
    findings = running.findings_of(reader, suspects, everywhere=False, checks=checks)
    return [finding for finding in findings if finding.is_fixable]


def _worth_checking(reader: Reader, stores: list[Store]) -> list[Store]:
    """The stores that may have a fixable finding.

    The index has counted all such findings, except for those that are only advice.
    """
    lookups = Lookups(reader)
    counted = checkups.with_findings_in_notes(reader)
    folders = _folders_with_setup_fixes(reader, lookups)
    return [
        store
        for store in stores
        if store.id in counted or store.folder in folders or _has_advice_to_mend(store, lookups)
    ]


def _has_advice_to_mend(store: Store, lookups: Lookups) -> bool:
    steps = running.check_notes(CheckedStore(store, lookups), _FIXABLE_ADVICE)
    return any(problem.fix for step in steps for _, problem in step)


def _folders_with_setup_fixes(reader: Reader, lookups: Lookups) -> set[str | None]:
    folders: set[str | None] = set()
    if any(reader.mark(checkups.SETUP_MARK) or ()):
        for _, (_, about, problem) in running.check_setup(lookups, running.every_check()):
            if problem.fix:
                folders.add(problem.fix.store.folder if problem.fix.store else about)
    return folders
