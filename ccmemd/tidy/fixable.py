"""The stores that `check --fix` would change."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..checks import running
from ..checks.checked_store import CheckedStore
from ..checks.findings import Finding
from ..checks.lookups import Lookups
from ..checks.rules.unindexed import unindexed
from ..index.read import Reader, Store, checkups
from ..text.display import count, named
from .decision import Action, Decision, Group, Offer


def fixable(reader: Reader, stores: list[Store]) -> Iterator[Decision]:
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for finding in fixable_findings(reader, _worth_checking(reader, stores)):
        if store := finding.fix and finding.fix.store or finding.store:
            found[store.id][finding.code] += 1
    for store in stores:
        if codes := found.get(store.id):
            kinds = named([code if n == 1 else f"{code} ({n:,})" for code, n in codes.items()])
            why = f"{count(codes.total(), 'finding')}: {kinds}."
            yield Decision(Group.FIXABLE, store, why, Offer(store, Action.FIX))


def fixable_findings(reader: Reader, stores: list[Store]) -> list[Finding]:
    findings = running.findings_of(reader, stores, everywhere=False) if stores else []
    return [finding for finding in findings if finding.is_fixable]


def _worth_checking(reader: Reader, stores: list[Store]) -> list[Store]:
    """The index has counted every finding that can be fixed, but for `unindexed`: it is advice."""
    lookups, troubled = Lookups(reader), checkups.with_findings_in_notes(reader)
    folders: set[str | None] = set()
    if any(reader.mark(checkups.SETUP_MARK) or ()):
        for _, (_, about, problem) in running.check_setup(lookups, running.every_check()):
            if fix := problem.fix:
                folders.add(fix.store.folder if fix.store else about)
    troubled |= {store.id for store in stores if store.folder in folders}
    return [
        store
        for store in stores
        if store.id in troubled
        or any(one.fix for one in unindexed.run(CheckedStore(store, lookups)))
    ]
