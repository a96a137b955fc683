"""What others have changed in each note since it was last reviewed, taken together."""

import difflib
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..classify.verdict import Status
from ..claude import stamps
from ..index.read import Event, Reader, Store, reviews
from ..index.read.authors import Author, Maker, authors_of
from ..projects.history import events_of
from ..projects.lineage import Lineage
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


class NetChanges:
    """With `since`, from that time on, whether reviewed or not."""

    def __init__(self, reader: Reader, since: float | None = None) -> None:
        self.lineage = Lineage(reader)
        self._reader, self._since, self._start = reader, since, reviews.start(reader)
        self._heirs = {one.heir_id for one in self.lineage.relinks}
        self._moved = MovedNotes(reader, self.lineage)
        self._second_names = reviews.second_names(reader)

    def standing_for(self, store: Store) -> Store:
        """The store under which this one's changes are shown, so that each is shown once."""
        live = self.lineage.live(store)
        first = self._second_names.get(live.id)
        return first and self._reader.store(first) or live

    def of(self, store: Store) -> list[NetChange]:
        return real_changes(list(self.each_note(store)))

    def each_note(self, store: Store) -> Iterator[NetChange]:
        """Every note that others have written to, also if nothing came of it."""
        reader = self._reader
        reviewed = reviews.last_reviews(reader, self.lineage.sources(store))
        earliest = min(self._start, self._start if self._since is None else self._since)
        if store.id in self._heirs:
            events = events_of(reader, store)
        else:
            events = reviews.events_of_changed_notes(reader, store, earliest)
        authors = authors_of(reader, (event.id for event in events if event.at > earliest))
        authors |= self._authors_of_moves(store, [e for e in events if e.id in authors])
        others = {one for one, author in authors.items() if not author.is_ours}
        written = {name for e in events if e.id in others for name in (e.file, e.old_file) if name}
        history = by_note(e for e in events if e.file in written or e.old_file in written)
        for file in sorted(written):
            through, own = reviewed.get(file, (0, 0))[0], history[file]
            theirs = [event for event in own if event.id in others]
            shown = waiting = [e for e in theirs if e.id > through and e.at > self._start]
            if self._since is not None:
                shown = [event for event in theirs if event.at > self._since]
            if not shown:
                continue
            change = self._net(file, own, own.index(shown[0]), authors)
            if change.event is not NetEvent.DELETED or self._is_a_loss(store, change):
                yield change._replace(is_whole=not waiting or waiting[0].id >= shown[0].id)

    def _authors_of_moves(self, store: Store, events: list[Event]) -> dict[int, Author]:
        """A move is no change. A write from before it that still waits keeps its author."""
        found, nobody = {}, Author(Maker.PLAN)
        for event in (one for one in events if one.store_id == store.id):
            file = event.file or ""
            if event.event == "deleted" and self._moved.explain(store, file, event.id, event.at):
                found[event.id] = nobody
            elif event.event == "created" and (write := self._moved.origin(store, event)):
                seen = reviews.last_reviews(self._reader, {write.store_id: write.id})
                waits = write.id > seen.get(file, (0, 0))[0] and write.at > self._start
                author = authors_of(self._reader, [write.id]).get(write.id) if waits else None
                found[event.id] = author or nobody
        return found

    def _is_a_loss(self, store: Store, deletion: NetChange) -> bool:
        """Not if the note was forgotten, expired with its transcript, or went with an orphan."""
        if deletion.before is None or store.kind.traits.expires:
            return False
        spans = self._reader.spans(store.id) if store.is_removed else []
        return [span.status for span in spans[-2:-1]] != [Status.ORPHANED]

    def _net(
        self, file: str, events: list[Event], first: int, authors: dict[int, Author]
    ) -> NetChange:
        old, events, last = events[first - 1] if first else None, events[first:], events[-1]
        if old is None and not exists_after(events[0]):  # a deletion names what went
            old = events[0]._replace(event="created")
        existed = exists_after(old) if old else events[0].event == "modified"
        before = self._content(old) if old else None if existed else b""
        made = [(event, authors.get(event.id, Author(Maker.PLAN))) for event in events]
        made = _without_undone(made, old)
        theirs = [(event, author) for event, author in made if not author.is_ours]
        mtime_ns, after = old and old.mtime_ns, self._content(last)
        if theirs and len(theirs) < len(made):
            existed, before = self._with_our_changes(existed, before, made)
            mtime_ns = None
        is_same = not theirs or existed == exists_after(last) and not _differs(before, after)
        net = NetEvent.MODIFIED if existed else NetEvent.CREATED
        net = NetEvent.UNCHANGED if is_same else net if exists_after(last) else NetEvent.DELETED
        # A later write that only renewed the stamps did not make the change.
        while not is_same and len(theirs) > 1 and self._is_restamping(theirs[-2][0], theirs[-1][0]):
            theirs.pop()
        at, writers = theirs[-1][0].at if theirs else last.at, [author for _, author in theirs]
        old_file = next((event.old_file for event, _ in theirs if event.old_file), None)
        return NetChange(
            file, net, before, after, at, last.id, writers, events[0].at, mtime_ns, old_file
        )

    def _is_restamping(self, earlier: Event, later: Event) -> bool:
        both_exist = exists_after(earlier) and exists_after(later)
        return both_exist and not _differs(self._content(earlier), self._content(later))

    def _with_our_changes(
        self, existed: bool, before: bytes | None, made: list[tuple[Event, Author]]
    ) -> tuple[bool, bytes | None]:
        """The note as it would be had only ccmemd written to it."""
        lines, is_there = _Provenance(before), existed
        for event, author in made:
            content = self._content(event)
            if author.is_ours and not (is_there and exists_after(event)):
                existed, lines = exists_after(event), _Provenance(content)
            else:
                lines.become(content, is_ours=author.is_ours)
            is_there = exists_after(event)
        return existed, lines.without_theirs() if existed else b""

    def _content(self, event: Event) -> bytes | None:
        return self._reader.content(event.digest) if exists_after(event) else b""


def real_changes(notes: list[NetChange]) -> list[NetChange]:
    """Without those that came to nothing, and with the two names of a renamed note as one."""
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


def _without_undone(
    made: list[tuple[Event, Author]], old: Event | None
) -> list[tuple[Event, Author]]:
    """A plan and its undo cancel out."""
    kept: list[tuple[Event, Author]] = []
    for event, author in made:
        if author.maker is Maker.UNDO and kept and kept[-1][1].maker is not Maker.OUTSIDE:
            earlier = kept[-2][0] if len(kept) > 1 else old
            if _state(earlier) == _state(event):
                kept.pop()
                continue
        kept.append((event, author))
    return kept


def _state(event: Event | None) -> str | None:
    return event.digest if event and exists_after(event) else None


class _Provenance:
    """Follows a note's lines through its versions, to tell others' changes from ccmemd's."""

    _KEPT, _ADDED, _REMOVED = range(3)  # the last two by others

    def __init__(self, content: bytes | None) -> None:
        self._is_known = content is not None
        self._lines = [(line, self._KEPT) for line in (content or b"").splitlines(keepends=True)]

    def become(self, content: bytes | None, *, is_ours: bool) -> None:
        self._is_known &= content is not None
        new, lines = (content or b"").splitlines(keepends=True), self._lines
        places = [at for at, (_, state) in enumerate(lines) if state != self._REMOVED]
        matcher = difflib.SequenceMatcher(None, [lines[at][0] for at in places], new)
        places.append(len(lines))
        result, written = lines[: places[0]], set()
        for tag, start, end, new_start, new_end in matcher.get_opcodes():
            for line, state in lines[places[start] : places[end]]:
                if tag == "equal" or state == self._REMOVED:
                    result.append((line, state))
                elif state == self._KEPT and not is_ours:
                    result.append((line, self._REMOVED))
            if tag != "equal":
                written.update(added := new[new_start:new_end])
                result += [(line, self._KEPT if is_ours else self._ADDED) for line in added]
        # A line that ccmemd has put back is no longer missing.
        back = {(line, self._REMOVED) for line in written if is_ours}
        self._lines = [one for one in result if one not in back]

    def without_theirs(self) -> bytes | None:
        lines = [line for line, state in self._lines if state != self._ADDED]
        ended = [line if line.endswith((b"\n", b"\r")) else line + b"\n" for line in lines[:-1]]
        return b"".join(ended + lines[-1:]) if self._is_known else None
