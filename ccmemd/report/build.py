"""The report's facts, which every format shows."""

import time
from collections import Counter, defaultdict
from typing import NamedTuple

from ..attention.concern import Concern, Severity
from ..attention.gathering import by_kind, concerns
from ..attention.situation import Situation
from ..classify.verdict import Status
from ..errors import Failure
from ..index.read import Reader, Span, Store
from ..index.read.past import required_scans, tallies_from
from ..index.read.relinks import Bond, copy_times, removal_times
from ..projects.project import Projects, ProjectState
from ..projects.usage import Freshness, freshness_of, last_used
from ..text.remedy import Remedy
from ..text.times import MINUTE, ago, duration_words, iso, local
from .period_figures import Records, with_figures
from .periods import Gap, Period, Unit, calendar, with_gaps
from .relinked_times import RelinkedTimes
from .store_events import Headline, StoreEvent, events_of_store, headlines_of

_STATUS_ORDER = (Status.ORPHANED, Status.UNRESOLVED, Status.EXISTING, Status.REMOVED)


class Standing(NamedTuple):
    """How one store stands now."""

    store: Store
    spans: list[Span]  # its project's, across moves
    used_at: float | None
    freshness: Freshness | None
    seconds_in_status: float
    at_least: bool  # it had this status before it was first seen
    project: str
    earlier: list[Store]  # the stores that the project had before it moved
    notes: int  # as `note list` counts them

    @property
    def is_length_unknown(self) -> bool:
        return self.at_least and self.seconds_in_status < MINUTE

    @property
    def in_status(self) -> str:
        if self.is_length_unknown:
            return "unknown"
        length = duration_words(self.seconds_in_status)
        return f"≥ {length}" if self.at_least else length

    @property
    def paths(self) -> list[str]:
        """Every folder at which the project is or was."""
        paths = []
        for store in (*self.earlier, self.store):
            paths += [store.workspace, store.moved_to]
        return [path for path in paths if path]

    @property
    def written(self) -> str:
        return "" if self.store.modified_at is None else ago(self.store.modified_at)

    @property
    def used(self) -> str:
        return "not seen" if self.used_at is None else ago(self.used_at)

    def as_json(self) -> dict[str, object]:
        store = self.store
        return {
            "name": store.name,
            "root": store.root,
            "kind": store.kind,
            "path": store.workspace,
            "status": store.status,
            "reason": store.reason,
            "since": iso(store.since),
            "seconds_in_status": int(self.seconds_in_status),
            "at_least": self.at_least,
            "last_written": iso(store.modified_at),
            "last_used": iso(self.used_at),
            "freshness": self.freshness and self.freshness.value,
            "notes": self.notes,
            "bytes": store.total_size_bytes,
            "pinned": store.pinned,
            "project": self.project,
        }


class Report(NamedTuple):
    subject: Store | None  # None for every store
    now: float
    first_scan: float
    last_scan: float
    unit: Unit
    periods: list[Period]
    gaps: list[Gap]
    events: list[StoreEvent]  # oldest first
    headlines: list[Headline]  # the same for people
    standings: list[Standing]  # those that want attention first
    project_keys: dict[int, str]  # by store id
    concerns: list[Concern]  # the errors and warnings of the present

    @property
    def title(self) -> str:
        return "Memory freshness" + (f" of {self.subject.label}" if self.subject else "")

    @property
    def start(self) -> float:
        return max(self.first_scan, self.periods[0].start)

    @property
    def extent(self) -> str:
        first = local(self.start, "%Y-%m-%d")
        last = local(self.now, "%Y-%m-%d")
        days = first if first == last else f"{first} to {last}"
        return f"{days}, by {self.unit}"

    @property
    def attention(self) -> Remedy | None:
        """The kinds of concern in one sentence, and the command that shows them."""
        if not self.concerns:
            return None
        kinds = ", ".join(kind.name.replace("-", " ") for kind in by_kind(self.concerns))
        command = ("show", self.subject.selector) if self.subject else ("status",)
        return Remedy(f"Needs attention: {kinds}. To see more", command)

    @property
    def is_first_day(self) -> bool:
        return local(self.first_scan, "%F") == local(self.now, "%F")

    @property
    def unscanned_days(self) -> int:
        return sum(gap.days for gap in self.gaps)

    def counts(self) -> Counter[str]:
        """How many stores have each status, in lower case, and each freshness."""
        counts: Counter[str] = Counter()
        for standing in self.standings:
            counts[standing.store.status.lower()] += 1
            if standing.freshness:
                counts[standing.freshness.value] += 1
        return counts

    def as_json(self) -> dict[str, object]:
        return {
            "generated_at": iso(self.now),
            "first_scan": iso(self.first_scan),
            "scanned_at": iso(self.last_scan),
            "store": self.subject and self.subject.name,
            "by": self.unit.value,
            "periods": [period.as_json() for period in self.periods],
            "events": [event.as_json(self.project_keys[event.store.id]) for event in self.events],
            "stores": [standing.as_json() for standing in self.standings],
        }


def build(reader: Reader, subject: Store | None, since: float, unit: Unit) -> Report:
    """The report on every store, or on the project whose live store is `subject`."""
    scans = required_scans(reader)
    now = max(time.time(), max(scans))  # the clock may have been set back
    if since > now:
        raise Failure(f"{local(since)} is still to come", "Name a date in the past, or 90d.")
    first_scan = min(scans)
    periods, gaps = with_gaps(calendar(max(since, first_scan), now, unit), scans, now)
    start = periods[0].start

    scope = _Scope(reader, subject, first_scan, now)
    events = scope.events_from(start)
    records = Records(
        stores=scope.projects.stores,
        scans=scans,
        spans=[span for store in scope.stores for span in scope.spans[store.id]],
        tallies=tallies_from(reader, scope.ids if subject else None, start),
        events=events,
        carried=scope.times_of_carried_notes(),
        relinked=scope.relinked,
    )
    return Report(
        subject=subject,
        now=now,
        first_scan=first_scan,
        last_scan=max(scans),
        gaps=gaps,
        unit=unit,
        periods=with_figures(periods, records, now),
        events=events,
        headlines=headlines_of(events),
        standings=sorted(scope.standings_from(start), key=_most_pressing_first),
        project_keys={store.id: scope.projects.key_of(store) for store in scope.stores},
        concerns=concerns(
            Situation(reader, [subject] if subject else None),
            lambda kind: kind.severity is not Severity.ADVICE and not kind.is_a_count,
        ),
    )


class _Scope:
    """The stores that a report covers, and what the index knows of their past."""

    def __init__(
        self, reader: Reader, subject: Store | None, first_scan: float, now: float
    ) -> None:
        self._reader = reader
        self._subject = subject
        self._first_scan = first_scan
        self._now = now
        self.projects = Projects(reader)
        self._lineage = self.projects.lineage
        self.stores = self._stores_of(subject) if subject else self.projects.stores
        self.ids = {store.id for store in self.stores}
        self.spans: dict[int, list[Span]] = defaultdict(list)
        for span in reader.spans():
            self.spans[span.store_id].append(span)
        self._used_at = last_used(reader, self.projects.stores)
        self._removed_projects = {project.store.id for project in self.projects.removed}
        self._left_behind = {store.id for store in self.stores if self._is_left_behind(store)}
        left_behind = [store for store in self.stores if store.id in self._left_behind]
        self.relinked = RelinkedTimes(self._lineage, self.spans, left_behind)

    def events_from(self, start: float) -> list[StoreEvent]:
        """The events from a moment on, oldest first. What befalls a relinked store is none."""
        events = []
        for store in self.stores:
            relinks = self._lineage.out_of(store.id)
            for event in events_of_store(store, self.spans[store.id], relinks, self._first_scan):
                if event.at >= start and not self.relinked.covers(store.id, event.at):
                    events.append(event)
        return sorted(events, key=lambda event: event.at)

    def times_of_carried_notes(self) -> list[float]:
        """The time of each file event that only shows a relink carrying a note elsewhere."""
        by_event: dict[int, float] = {}
        for relink in self._lineage.relinks:
            old_id = relink.store_id
            if relink.heir_id not in self.ids or old_id not in self.ids:
                continue
            by_event |= copy_times(self._reader, old_id, relink.heir_id, relink.through)
            if relink.bond == Bond.REPLACED:
                for event_id, at in removal_times(self._reader, old_id, relink.through).items():
                    if not self.relinked.covers(old_id, at):
                        by_event[event_id] = at
        return list(by_event.values())

    def standings_from(self, start: float) -> list[Standing]:
        """The standing of each store that counts, or that was removed after a moment."""
        standings = []
        for store in self.stores:
            was_removed_earlier = store.is_removed and store.since < start
            is_left_out = was_removed_earlier or store.id in self._left_behind
            if store is self._subject or not is_left_out:
                standings.append(self._standing(store))
        return standings

    def _standing(self, store: Store) -> Standing:
        earlier = self.stores[:-1] if store is self._subject else self._lineage.earlier(store)
        spans = []
        uses = []
        for member in (*earlier, store):
            spans += self.relinked.parts_outside(self.spans[member.id])
            if member.id in self._used_at and not self._serves_another_project(member):
                uses.append(self._used_at[member.id])
        used_at = max(uses, default=None)
        return Standing(
            store=store,
            spans=spans,
            used_at=used_at,
            freshness=freshness_of(store, used_at, self._now),
            # As in `status`, an orphan's time runs on while its drive is away.
            seconds_in_status=max(0, self._now - (store.orphaned_since or store.since)),
            at_least=store.orphaned_at_first_sight or store.since <= self._first_scan,
            project=self.projects.key_of(store),
            earlier=earlier,
            notes=self.projects.notes_in(store),
        )

    def _stores_of(self, subject: Store) -> list[Store]:
        """Every store that holds a part of the project's history, with the subject last."""
        ids = set(self._lineage.sources(subject))
        ids.update(store.id for store in self._lineage.members(subject))
        ids.remove(subject.id)
        return [*(store for store in self.projects.stores if store.id in ids), subject]

    def _is_left_behind(self, store: Store) -> bool:
        """Whether a relink has taken the store's notes, so that it gives only its past."""
        if store is self._subject:
            return False
        if store.is_removed and store.id not in self._removed_projects:
            return True
        is_relinked = self.projects.state_of(store) is ProjectState.RELINKED
        return is_relinked or self._serves_another_project(store)

    def _serves_another_project(self, store: Store) -> bool:
        """Whether another folder has taken over a store that the subject once had."""
        if self._subject is None or store is self._subject:
            return False
        return self._lineage.live(store).id != self._subject.id


def _most_pressing_first(standing: Standing) -> tuple[bool, int, float, str]:
    return (
        standing.freshness is not Freshness.STALE_IN_USE,
        _STATUS_ORDER.index(standing.store.status),
        -(standing.store.modified_at or 0),
        standing.store.label,
    )
