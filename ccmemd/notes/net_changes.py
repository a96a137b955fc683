"""What others have changed in each note since it was last reviewed, taken together."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..classify.verdict import Status
from ..claude import stamps
from ..index.read import Event, Reader, Store, reviews
from ..index.read.authors import Author, Maker, authors_of
from ..index.read.relinks import Bond
from ..projects.history import events_of
from ..projects.lineage import Lineage
from .line_origins import LineOrigins
from .moved_notes import MovedNotes
from .versions import by_note, exists_after


class NetEvent(StrEnum):
    CREATED = "created"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"
    UNCHANGED = "unchanged"


class NetChange(NamedTuple):
    file: str
    event: NetEvent
    before: bytes | None  # empty for no file, and None if it was not kept
    after: bytes | None
    at: float
    through: int  # the note's last event
    authors: Sequence[Author] = ()  # oldest first
    first_at: float = 0
    old_mtime_ns: int | None = None  # if `before` is a version that the note really had
    old_file: str | None = None
    is_whole: bool = True  # false if an earlier change that waits is left out
    interim: Sequence[Event] = ()  # others' versions between the two sides, oldest first


class _Write(NamedTuple):
    event: Event
    author: Author


class _Side(NamedTuple):
    """A note at one end of a change."""

    exists: bool
    content: bytes | None  # empty for no file, and None if it was not kept
    mtime_ns: int | None = None


_CCMEMD = Author(Maker.PLAN)


class NetChanges:
    """The changes that wait for review or, with `since`, all from that time on."""

    def __init__(self, reader: Reader, since: float | None = None) -> None:
        self.lineage = Lineage(reader)
        self._reader = reader
        self._since = since
        self._start = reviews.start(reader)
        self._heirs = {one.heir_id for one in self.lineage.relinks}
        self._moved = MovedNotes(reader, self.lineage)
        self._second_names = reviews.second_names(reader)

    def standing_for(self, store: Store) -> Store:
        """The store under which this one's changes are shown, so that each is shown once."""
        live = self.lineage.live(store)
        first = self._second_names.get(live.id)
        return (self._reader.store(first) if first else None) or live

    def of(self, store: Store) -> list[NetChange]:
        return real_changes(list(self.each_note(store)))

    def each_note(self, store: Store) -> Iterator[NetChange]:
        """Every note that others have written to, also if nothing came of it."""
        if store.is_excluded:
            return
        events, authors = self._events_and_authors(store)
        reviewed = reviews.last_reviews(self._reader, self.lineage.sources(store))
        by_others = {number for number, author in authors.items() if not author.is_ours}
        by_others -= self._gone_with_a_move(store, events)
        written: set[str] = set()
        for event in events:
            if event.id in by_others:
                written.update(filter(None, (event.file, event.old_file)))
        history = by_note(one for one in events if one.file in written or one.old_file in written)
        for file in sorted(written):
            reviewed_through, _ = reviewed.get(file, (0, 0))
            theirs = [event for event in history[file] if event.id in by_others]
            waiting = [one for one in theirs if one.id > reviewed_through and one.at > self._start]
            if self._since is None:
                shown = waiting
            else:
                shown = [event for event in theirs if event.at > self._since]
            if not shown:
                continue
            change = self._net(file, history[file], history[file].index(shown[0]), authors)
            if change.event is not NetEvent.DELETED or self._is_worth_showing(store, change):
                yield change._replace(is_whole=not waiting or waiting[0].id >= shown[0].id)

    def _gone_with_a_move(self, store: Store, events: list[Event]) -> set[int]:
        """The store's events that are shown under a project which has left it, and not here."""
        through = 0
        for relink in self.lineage.out_of(store.id):
            heir = self._reader.store(relink.heir_id or 0)
            if relink.bond == Bond.MOVED and heir and self.lineage.live(heir).id != store.id:
                through = max(through, relink.through)
        return {one.id for one in events if one.store_id == store.id and one.id <= through}

    def _events_and_authors(self, store: Store) -> tuple[list[Event], dict[int, Author]]:
        """The events that may matter, and by id the authors of those that are recent enough."""
        earliest = self._start if self._since is None else min(self._start, self._since)
        if store.id in self._heirs:
            events = events_of(self._reader, store)
        else:
            events = reviews.events_of_changed_notes(self._reader, store, earliest)
        authors = authors_of(self._reader, (event.id for event in events if event.at > earliest))
        authors |= self._authors_of_moves(store, [one for one in events if one.id in authors])
        return events, authors

    def _authors_of_moves(self, store: Store, events: list[Event]) -> dict[int, Author]:
        """Authors by which a move is no change, and a write from before it still waits."""
        found = {}
        for event in events:
            if event.store_id != store.id:
                continue
            if event.event == "deleted":
                if self._moved.explain(store, event.file or "", event.id, event.at):
                    found[event.id] = _CCMEMD
            elif event.event == "created":
                write = self._moved.origin(store, event)
                if write:
                    found[event.id] = self._author_if_waiting(write, event.file or "") or _CCMEMD
        return found

    def _author_if_waiting(self, write: Event, file: str) -> Author | None:
        reviewed = reviews.last_reviews(self._reader, {write.store_id: write.id})
        reviewed_through, _ = reviewed.get(file, (0, 0))
        if write.id <= reviewed_through or write.at <= self._start:
            return None
        return authors_of(self._reader, [write.id]).get(write.id)

    def _is_worth_showing(self, store: Store, deletion: NetChange) -> bool:
        """Whether a note was neither forgotten, nor expired, nor went with an orphaned store."""
        if deletion.before is None or store.kind.traits.expires:
            return False
        spans = self._reader.spans(store.id) if store.is_removed else []
        was_orphaned = len(spans) > 1 and spans[-2].status == Status.ORPHANED
        return not was_orphaned

    def _net(
        self, file: str, history: list[Event], first: int, authors: dict[int, Author]
    ) -> NetChange:
        """The change that the events from the one at position `first` on add up to."""
        events = history[first:]
        last = events[-1]
        old = history[first - 1] if first else None
        if old is None and not exists_after(events[0]):  # a deletion names what went
            old = events[0]._replace(event="created")
        writes = _without_undone([_Write(one, authors.get(one.id, _CCMEMD)) for one in events], old)
        theirs = [write for write in writes if not write.author.is_ours]
        before = self._side_before(old, events[0])
        if theirs and len(theirs) < len(writes):
            before = self._with_our_changes(before, writes)
        after = _Side(exists_after(last), self._content(last))
        outcome = _outcome(before, after) if theirs else NetEvent.UNCHANGED
        if outcome is not NetEvent.UNCHANGED:
            # A later write that only renewed the stamps did not make the change.
            while len(theirs) > 1 and self._is_restamping(theirs[-2].event, theirs[-1].event):
                theirs.pop()
        return NetChange(
            file,
            outcome,
            before.content,
            after.content,
            at=theirs[-1].event.at if theirs else last.at,
            through=last.id,
            authors=[write.author for write in theirs],
            first_at=events[0].at,
            old_mtime_ns=before.mtime_ns,
            old_file=next((one.event.old_file for one in theirs if one.event.old_file), None),
            interim=[write.event for write in theirs[:-1] if exists_after(write.event)],
        )

    def _side_before(self, old: Event | None, first: Event) -> _Side:
        if old:
            return _Side(exists_after(old), self._content(old), old.mtime_ns)
        return _Side(True, None) if first.event == "modified" else _Side(False, b"")

    def _is_restamping(self, earlier: Event, later: Event) -> bool:
        both_exist = exists_after(earlier) and exists_after(later)
        return both_exist and not _differs(self._content(earlier), self._content(later))

    def _with_our_changes(self, before: _Side, writes: list[_Write]) -> _Side:
        """The note as it would be had only ccmemd written to it."""
        lines = LineOrigins(before.content)
        would_exist = is_there = before.exists
        for event, author in writes:
            content = self._content(event)
            if author.is_ours and not (is_there and exists_after(event)):
                would_exist = exists_after(event)
                lines = LineOrigins(content)
            else:
                lines.become(content, is_ours=author.is_ours)
            is_there = exists_after(event)
        return _Side(would_exist, lines.without_changes_by_others() if would_exist else b"")

    def _content(self, event: Event) -> bytes | None:
        return self._reader.content(event.digest) if exists_after(event) else b""


def _outcome(before: _Side, after: _Side) -> NetEvent:
    if before.exists == after.exists and not _differs(before.content, after.content):
        return NetEvent.UNCHANGED
    if not after.exists:
        return NetEvent.DELETED
    return NetEvent.MODIFIED if before.exists else NetEvent.CREATED


def real_changes(notes: list[NetChange]) -> list[NetChange]:
    """The changes that came to something, with the two names of a renamed note as one."""
    changes = {one.file: one for one in notes if one.event is not NetEvent.UNCHANGED}
    for new in list(changes.values()):
        old = changes.get(new.old_file or "")
        if old and (old.event, new.event) == (NetEvent.DELETED, NetEvent.CREATED):
            del changes[old.file]
            new = new._replace(before=old.before, old_mtime_ns=old.old_mtime_ns)
            is_whole = old.is_whole and new.is_whole
            changes[new.file] = new._replace(event=NetEvent.RENAMED, is_whole=is_whole)
        elif new.file in changes:
            changes[new.file] = new._replace(old_file=None)
    return list(changes.values())


def _differs(before: bytes | None, after: bytes | None) -> bool:
    return before is None or after is None or stamps.differs(before, after)


def _without_undone(writes: list[_Write], old: Event | None) -> list[_Write]:
    """The writes without each plan and its undo, which cancel out."""
    kept: list[_Write] = []
    for write in writes:
        follows_a_plan = bool(kept) and kept[-1].author.maker is not Maker.OUTSIDE
        before_the_plan = kept[-2].event if len(kept) > 1 else old
        is_back = _digest_after(before_the_plan) == _digest_after(write.event)
        if write.author.maker is Maker.UNDO and follows_a_plan and is_back:
            kept.pop()
        else:
            kept.append(write)
    return kept


def _digest_after(event: Event | None) -> str | None:
    return event.digest if event and exists_after(event) else None
