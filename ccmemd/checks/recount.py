"""Keeping each store's count of errors and warnings up with the index."""

import itertools
import time
import zlib
from collections.abc import Iterable, Iterator

from .. import __version__
from ..claude.files import MEMORY_INDEX
from ..index.database import Index, set_mark
from ..index.read import Reader, Store, checkups, dismissals
from ..index.read.checkups import FindingCount, StoreLocation
from ..index.read.relinks import Bond
from ..index.write.checkups import Checkup, save, save_place
from ..index.write.dismissals import Dismissal, remove
from . import new_incidents, running
from .checked_store import CheckedStore
from .dismissed import key_of
from .findings import Aspect, Check, Finding, Severity, standing
from .lookups import Lookups

_SLICE_SECONDS = 0.035
_REVISION = 3  # raise it when a check comes to find other things than before
_STORES_PER_SAVE = 200  # each save waits for the disk
_NOTHING_FOUND = FindingCount(0, 0)


def catch_up(index: Index, *, everything: bool) -> Iterator[None]:
    """Recheck the stores that changed; with `everything`, also what depends on the disk."""
    with Reader() as reader:
        recount = _Recount(reader)
        deadline = time.monotonic() + _SLICE_SECONDS
        incident_steps = new_incidents.catch_up(index, recount.lookups)
        for _ in itertools.chain(incident_steps, recount.steps(everything)):
            if time.monotonic() > deadline:
                recount.save(index, at_least=_STORES_PER_SAVE)
                yield
                deadline = time.monotonic() + _SLICE_SECONDS
        recount.save(index)
        if everything:
            yield
            counts = recount.count_setup()
            if counts != tuple(reader.mark(checkups.SETUP_MARK) or _NOTHING_FOUND):
                with index.write() as connection:
                    set_mark(connection, checkups.SETUP_MARK, counts)


class _Recount:
    """Counts in small steps, between any two of which the caller may save and pause."""

    def __init__(self, reader: Reader) -> None:
        self.lookups = Lookups(reader)
        self.checks = running.counted_checks()
        self._place_checks = running.of_aspect(self.checks, Aspect.PLACE)
        # Another release, or another set of checks, may count differently.
        rules = [(check.code, check.severity) for check in self.checks]
        self._edition = zlib.crc32(repr([__version__, _REVISION, *rules]).encode())
        self._stores: list[Checkup] = []
        self._places: list[tuple[int, int, int]] = []
        self._with_dismissals = dismissals.stores_with_any(reader)
        self._lapsed: list[Dismissal] = []

    def steps(self, everything: bool) -> Iterator[None]:
        reader = self.lookups.reader
        outdated = checkups.outdated(reader, self._edition)
        for store_id, stamp in outdated.items():
            yield from self._count_store(store_id, stamp)
        # A store's place findings also change with the disk, and with stores linked to it.
        if everything:
            others = checkups.locations(reader)
        else:
            folders = set(filter(None, map(self.lookups.linked_folders.get, outdated)))
            others = [one for folder in folders for one in checkups.locations(reader, folder)]
        before = checkups.place_counts(reader) if others else {}
        for place in others:
            if place.id not in outdated:
                counts = self._count_place(place)
                if counts != before.get(place.id, _NOTHING_FOUND):
                    self._places.append((place.id, *counts))
                yield

    def save(self, index: Index, at_least: int = 1) -> None:
        if len(self._stores) + len(self._places) >= at_least:
            with index.write() as connection:
                save(connection, self._edition, self._stores)
                for counts in self._places:
                    save_place(connection, *counts)
                remove(connection, self._lapsed)
            self._stores = []
            self._places = []
            self._lapsed = []

    def count_setup(self) -> FindingCount:
        results = running.check_setup(self.lookups, self.checks)
        if not results:
            return _NOTHING_FOUND
        findings = running.setup_findings(self.lookups, results, self.lookups.projects.counted)
        return _count(one for one in findings if not one.store or not one.store.is_orphaned)

    def _count_store(self, store_id: int, stamp: str) -> Iterator[None]:
        checkup = Checkup(store_id, stamp)
        store = self.lookups.reader.store(store_id)
        if store and not store.is_removed:
            checked = CheckedStore(store, self.lookups)
            checks = running.for_orphans(self.checks) if store.is_orphaned else self.checks
            findings = []
            for step in running.check_notes(checked, checks):
                findings += running.as_findings(checked, step)
                yield
            if self._with_dismissals:
                self._lapsed += self._without_a_cause(store, checks, findings)
            is_unknown = checked.digests.get(MEMORY_INDEX, "") is None
            overflows = None if is_unknown else checked.loaded.first_dropped is not None
            place = self._count_place(StoreLocation.of(store))
            earlier = self.lookups.lineage.earlier(store) if overflows else []
            earlier_id = earlier[-1].id if earlier else None
            checkup = Checkup(store_id, stamp, _count(findings), place, overflows, earlier_id)
        self._stores.append(checkup)
        yield

    def _count_place(self, place: StoreLocation) -> FindingCount:
        results = running.check_place(place, self.lookups, self._place_checks)
        store = self.lookups.reader.store(place.id) if results else None
        if not store or store.is_orphaned:
            return _NOTHING_FOUND
        return _count(running.as_findings(CheckedStore(store, self.lookups), results))

    def _without_a_cause(
        self, store: Store, checks: list[Check], findings: list[Finding]
    ) -> list[Dismissal]:
        """The store's dismissals whose finding has gone. Should it come back, that is news."""
        lineage = self.lookups.lineage
        is_inherited = any(one.bond == Bond.REPLACED for one in lineage.out_of(store.id))
        if is_inherited or lineage.is_superseded(store):
            return []  # they hold in another store, which may still have the finding
        looked_for = {check.code for check in checks}
        looked_for -= {check.code for check in running.every_check() if check not in checks}
        looked_for -= {one.code for one in checks if one.aspect in (Aspect.PLACE, Aspect.SETUP)}
        present = {key_of(one.code, name, one.cause) for one in findings for name in one.names}
        return [
            Dismissal(holder.id, code, key)
            for holder in lineage.members(store)
            if holder.id in self._with_dismissals
            for code, key in dismissals.of_store(self.lookups.reader, holder.id)
            if code in looked_for and key not in present
        ]


def _count(findings: Iterable[Finding]) -> FindingCount:
    """How many of these are errors, and how many warnings, leaving out the dismissed."""
    severities = [finding.severity for finding in standing(findings)]
    return FindingCount(severities.count(Severity.ERROR), severities.count(Severity.WARNING))
