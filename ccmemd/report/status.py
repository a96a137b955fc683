"""The facts behind `status` and `scan`: the stores, their counts, and what needs attention."""

import math
import time
from collections.abc import Collection
from typing import NamedTuple

from ..attention import gathering
from ..attention.concern import Concern, Severity
from ..attention.kinds import credentials, lost_notes, moved, overflow
from ..attention.kinds.not_urgent import findings, missing, shared_store, unreviewed
from ..attention.situation import Situation
from ..classify.verdict import Status
from ..claude import disk_usage
from ..index.read import Reader, Store, StoredRoot
from ..index.read.checkups import FindingCount
from ..projects.project import Projects, ProjectState
from ..refresh import daemon_state
from ..text.times import iso

COUNTED = (Status.EXISTING, Status.ORPHANED, Status.UNRESOLVED)
# The text shows these kinds in tables, and every other kind as a sentence.
IN_TABLES = (
    moved.MOVED,
    moved.REPLACED,
    missing.ORPHANED,
    missing.UNRESOLVED,
    lost_notes.LOST_NOTES,
)
# The JSON's `findings` count these, so its `warnings` leave them out.
_AMONG_FINDINGS = (findings.FINDINGS, credentials.SECRET, overflow.OVERFLOW, shared_store.SHARED)


class StoreFilter(NamedTuple):
    statuses: Collection[str] = ()
    orphaned_for: float | None = None
    stale_for: float | None = None

    @property
    def is_set(self) -> bool:
        return self != StoreFilter()

    def passes(self, store: Store, now: float) -> bool:
        if self.orphaned_for is not None and not store.is_orphaned_for(self.orphaned_for, now):
            return False
        written = math.inf if store.modified_at is None else store.modified_at
        if self.stale_for is not None and written > now - self.stale_for:
            return False
        return store.status in (self.statuses or COUNTED)


class OtherSizes(NamedTuple):
    """What Claude Code keeps beside the stores, in all roots."""

    prompt_history_bytes: int
    paste_bytes: int


class Overview(NamedTuple):
    """What `status` shows. It asks the index as it is rendered, so the reader must stay open."""

    projects: Projects
    now: float
    scanned_at: float | None
    wanted: StoreFilter
    concerns: list[Concern]
    findings: FindingCount | None  # None for an earlier time, of which no concern is known either
    roots: list[StoredRoot]
    other_sizes: OtherSizes | None = None

    @property
    def is_of_the_present(self) -> bool:
        return self.findings is not None

    def passing(self) -> list[Store]:
        """The stores that pass the filters, whether they were relinked or not."""
        return [store for store in self.projects.stores if self.wanted.passes(store, self.now)]

    def chosen(self) -> list[Store]:
        """The stores to list. A relinked store counts no longer, so no filter chooses it."""
        if not self.wanted.is_set:
            return self.passing()
        states = self.projects.states
        return [store for store in self.passing() if states[store.id] is not ProjectState.RELINKED]

    def sentences(self, *, everything: bool = False) -> list[Concern]:
        """The concerns that are in no table. `everything` adds routine ones, and sums up less."""
        found = [concern for concern in self.concerns if concern.kind not in IN_TABLES]
        if not everything:
            return gathering.summarised(one for one in found if not one.kind.is_routine)
        counts = gathering.summarised(one for one in found if one.kind.is_a_count)
        return [concern for concern in found if not concern.kind.is_a_count] + counts

    def as_json(self) -> dict[str, object]:
        answer = counts_as_json(self.projects, self.scanned_at)
        answer["warnings"] = [
            str(concern.advice)
            for concern in self.sentences()
            if concern.kind.severity is not Severity.ADVICE and concern.kind not in _AMONG_FINDINGS
        ]
        if self.findings is not None:
            waiting = [one for one in self.concerns if one.kind is unreviewed.UNREVIEWED]
            answer["findings"] = self.findings._asdict()
            answer["unreviewed"] = sum(concern.notes for concern in waiting)
            answer["concerns"] = [gathering.as_json(one, self.projects) for one in self.concerns]
        answer["stores"] = [
            store.as_json() | {"project": self.projects.key_of(store)} for store in self.chosen()
        ]
        if self.other_sizes:
            answer |= self.other_sizes._asdict()
        return answer


def overview_of(
    reader: Reader,
    wanted: StoreFilter,
    at: float | None,
    *,
    with_sizes: bool = False,
    with_routine: bool = True,
) -> Overview:
    """The overview of the present, or of the moment `at`, of which no sizes are known."""
    scanned_at = reader.scanned_at()
    roots = reader.roots()
    if at is None:
        situation = Situation(reader)
        return Overview(
            projects=situation.projects,
            now=situation.now,
            scanned_at=scanned_at,
            wanted=wanted,
            concerns=gathering.concerns(
                situation, lambda kind: with_routine or not kind.is_routine
            ),
            findings=findings.total_count(situation),
            roots=roots,
            other_sizes=_other_sizes(roots) if with_sizes else None,
        )
    from ..index.read.past import stores_at

    moment = min(at, max(time.time(), scanned_at or 0))  # nothing is known of the future
    stores, scanned_at = stores_at(reader, moment)
    return Overview(Projects(reader, stores, moment), moment, scanned_at, wanted, [], None, roots)


def _other_sizes(roots: list[StoredRoot]) -> OtherSizes:
    return OtherSizes(
        prompt_history_bytes=sum(disk_usage.prompt_history(root.path) for root in roots),
        paste_bytes=sum(disk_usage.pastes(root.path) for root in roots),
    )


def counts_as_json(projects: Projects, scanned_at: float | None) -> dict[str, object]:
    """The fields that the JSON of `scan` and of `status` begins with."""
    daemon = daemon_state.read()
    by_status = projects.by_status()
    counts = {"stores": len(projects.counted)}
    counts |= {status.lower(): by_status[status] for status in COUNTED}
    counts["relinked"] = len(projects.relinked)
    return {
        "daemon": {
            "running": daemon is not None,
            "watching": daemon is not None and daemon.watching,
            "pid": daemon.pid if daemon else None,
        },
        "scanned_at": iso(scanned_at),
        "counts": counts,
    }
