"""What happened to stores, read from one span following another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Span, Store
from ..relink.moves import group_moves
from ..text.display import count, short_path
from ..text.times import iso, local

KINDS = {
    "orphaned": "newly orphaned",
    "moved": "moved",
    "recovered": "recovered",
    "removed": "removed",
}


class Happening(NamedTuple):
    at: float
    kind: str
    store: Store
    moved_to: str | None = None

    @property
    def is_relinked(self) -> bool:
        """It has been dealt with since."""
        store = self.store
        if self.kind == "orphaned":
            return bool(store.relinked_to) and self.at >= (store.orphaned_since or self.at)
        return self.kind == "moved" and bool(store.relinked_to) and store.moved_to == self.moved_to

    @property
    def remark(self) -> str:
        if self.moved_to:
            return f"to {short_path(self.moved_to)}" + ", relinked" * self.is_relinked
        return f"relinked to {short_path(self.store.relinked_to or '')}" if self.is_relinked else ""

    def as_json(self) -> dict[str, object]:
        return {
            "at": iso(self.at),
            "event": self.kind,
            "store": self.store.name,
            "path": self.store.workspace,
            "moved_to": self.moved_to,
        }


def happenings_of(store: Store, spans: Sequence[Span], first_scan: float) -> Iterator[Happening]:
    """UNRESOLVED is only doubt: an orphan whose drive comes and goes is orphaned once."""
    known = ""
    for span in spans:
        kind = None
        if span.status == Status.REMOVED:
            kind = "removed"
        elif known == Status.REMOVED or (known, span.status) == (Status.ORPHANED, Status.EXISTING):
            kind = "recovered"
        elif span.status != Status.EXISTING and span.moved_to and known != Status.ORPHANED:
            kind = "moved"
        elif span.status == Status.ORPHANED and known != Status.ORPHANED:
            kind = "orphaned"
        # What the first scan found had happened at some unknown time before it.
        if kind and span.since > first_scan:
            yield Happening(span.since, kind, store, span.moved_to if kind == "moved" else None)
        if span.status != Status.UNRESOLVED or known == Status.REMOVED:
            known = span.status


class Headline(NamedTuple):
    """A happening as people read it. A folder that moved is one, however many projects it held."""

    at: float
    kind: str
    label: str
    remark: str


def headlines_of(happenings: Sequence[Happening]) -> list[Headline]:
    """Oldest first."""
    alone: list[Happening] = []
    by_day: dict[str, list[Happening]] = defaultdict(list)
    for one in happenings:
        (by_day[local(one.at, "%Y-%m-%d")] if one.moved_to else alone).append(one)
    headlines = []
    for moves in by_day.values():
        by_store = {one.store.id: one for one in moves}
        alone += [one for one in moves if by_store[one.store.id] is not one]
        for move in group_moves((one.store, one.moved_to or "") for one in by_store.values()):
            members = [by_store[store.id] for store in move.stores]
            if len(members) == 1:
                alone += members
                continue
            remark = f"to {short_path(move.new)}, with {count(len(members), 'project')}"
            if done := sum(one.is_relinked for one in members):
                remark += ", relinked" if done == len(members) else f", {done:,} relinked"
            headlines.append(Headline(members[0].at, "moved", short_path(move.old), remark))
    headlines += [Headline(one.at, one.kind, one.store.label, one.remark) for one in alone]
    return sorted(headlines)
