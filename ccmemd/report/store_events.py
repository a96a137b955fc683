"""What happened to stores: which were orphaned, moved, recovered or removed, and when."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..classify.verdict import Reason, Status
from ..index.read import Span, Store
from ..index.read.relinks import PastRelink
from ..relink.folder_moves import group_moves
from ..text.display import count, short_path
from ..text.times import iso, local

KINDS = {
    "orphaned": "newly orphaned",
    "moved": "moved",
    "recovered": "recovered",
    "removed": "removed",
}


class StoreEvent(NamedTuple):
    at: float
    kind: str
    store: Store
    moved_to: str | None = None
    relink: PastRelink | None = None  # the one that has dealt with it since

    @property
    def remark(self) -> str:
        """Where the workspace went, and what has been done about it."""
        parts = []
        if self.moved_to:
            parts.append(f"to {short_path(self.moved_to)}")
        if self.relink and self.relink.workspace == self.moved_to:
            parts.append("relinked")
        elif self.relink:
            parts.append(f"relinked to {short_path(self.relink.workspace)}")
        elif self.moved_to and self.store.moved_to not in (None, self.moved_to):
            parts.append(f"later to {short_path(self.store.moved_to or '')}")
        return ", ".join(parts)

    def as_json(self, project: str) -> dict[str, object]:
        return {
            "at": iso(self.at),
            "event": self.kind,
            "store": self.store.name,
            "path": self.store.workspace,
            "moved_to": self.moved_to,
            "project": project,
            "relinked": self.relink is not None,
        }


def events_of_store(
    store: Store, spans: Sequence[Span], relinks: Sequence[PastRelink], first_scan: float
) -> Iterator[StoreEvent]:
    """The events that one span following another shows. `relinks` are those out of the store."""
    # UNRESOLVED is only doubt: an orphan whose drive comes and goes is orphaned once.
    last_sure_status = None
    for position, span in enumerate(spans):
        kind = _kind_of(span, last_sure_status)
        # What the first scan found had happened at some unknown time before it.
        if kind and span.since > first_scan:
            event = StoreEvent(span.since, kind, store)
            if kind == "moved":
                event = event._replace(moved_to=span.moved_to)
            if kind in ("moved", "orphaned"):
                event = event._replace(relink=_relink_before_return(spans, position, relinks))
            yield event
        if span.status != Status.UNRESOLVED or last_sure_status == Status.REMOVED:
            last_sure_status = span.status


def _kind_of(span: Span, status_before: str | None) -> str | None:
    if span.status == Status.REMOVED:
        return "removed"
    if status_before == Status.REMOVED:
        return "recovered"
    if status_before == Status.ORPHANED:
        is_back = span.status == Status.EXISTING and span.reason != Reason.REPLACED
        return "recovered" if is_back else None
    if span.status != Status.EXISTING and span.moved_to:
        return "moved"
    return "orphaned" if span.status == Status.ORPHANED else None


def _relink_before_return(
    spans: Sequence[Span], position: int, relinks: Sequence[PastRelink]
) -> PastRelink | None:
    """The first relink from the span at `position` on, unless the workspace came back first."""
    if not relinks:
        return None
    returns = (span.since for span in spans[position:] if span.status == Status.EXISTING)
    returned_at = next(returns, math.inf)
    since = spans[position].since
    return next((relink for relink in relinks if since <= relink.at < returned_at), None)


class Headline(NamedTuple):
    """An event as people read it. A folder that moved is one, however many projects it held."""

    at: float
    kind: str
    label: str
    remark: str


def headlines_of(events: Sequence[StoreEvent]) -> list[Headline]:
    """The headlines of some events, oldest first."""
    headlines = []
    moves_by_day: dict[str, dict[int, StoreEvent]] = defaultdict(dict)
    for event in events:
        moves = moves_by_day[local(event.at, "%Y-%m-%d")]
        if event.moved_to and event.store.id not in moves:
            moves[event.store.id] = event
        else:
            headlines.append(_headline_of(event))
    for moves in moves_by_day.values():
        headlines += _headlines_of_moves(moves)
    return sorted(headlines)


def _headlines_of_moves(by_store: dict[int, StoreEvent]) -> Iterator[Headline]:
    for move in group_moves((event.store, event.moved_to or "") for event in by_store.values()):
        members = [by_store[store.id] for store in move.stores]
        if len(members) == 1:
            yield _headline_of(members[0])
            continue
        remark = f"to {short_path(move.new)}, with {count(len(members), 'project')}"
        relinked = sum(event.relink is not None for event in members)
        if relinked == len(members):
            remark += ", relinked"
        elif relinked:
            remark += f", {relinked:,} relinked"
        yield Headline(members[0].at, "moved", short_path(move.old), remark)


def _headline_of(event: StoreEvent) -> Headline:
    return Headline(event.at, event.kind, event.store.label, event.remark)
