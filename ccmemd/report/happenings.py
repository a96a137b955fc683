"""What happened to stores, read from one span following another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..classify.verdict import Status
from ..index.read import Span, Store
from ..text.display import short_path
from ..text.times import iso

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
    def remark(self) -> str:
        if self.moved_to is None:
            return ""
        is_relinked = self.store.relinked_to and self.store.moved_to == self.moved_to
        return f"to {short_path(self.moved_to)}" + (", relinked" if is_relinked else "")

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
