"""What changed in a store, from kept versions."""

from typing import NamedTuple

from ..index.read import Event, Reader, Store
from ..index.read.authors import first_look
from ..notes.versions import History, bursts, exists_after, history_of, version_at
from ..plans.unified_diff import hunks
from ..projects.exclusion_refusals import require_copies
from ..text.times import iso


class Difference(NamedTuple):
    store: str
    file: str
    event: str
    at: float
    old: Event | None
    new: Event | None
    lines: list[str] | None  # None if either side was not kept

    def as_json(self) -> dict[str, object]:
        return {
            "store": self.store,
            "file": self.file,
            "event": self.event,
            "at": iso(self.at),
            "old_file": self.old.file if self.old and self.event == "renamed" else None,
            "old_version": self.old and self.old.version,
            "version": self.new and self.new.version,
            "diff": None if self.lines is None else "".join(f"{line}\n" for line in self.lines),
        }


class _Sides(NamedTuple):
    """A note's versions before and after, each None if there was no such note."""

    old: Event | None
    new: Event | None
    last: Event


def differences(
    reader: Reader, store: Store, file: str | None, since: float | None, *, masked: bool = False
) -> list[Difference]:
    """How each note changed from `since` to now. Without it, the latest burst of changes."""
    require_copies(reader, store)
    history = history_of(reader, store)
    sides = {}
    for name in [file] if file is not None else _changed_notes(reader, history, since):
        last = history[name][-1]
        old = _version_before(reader, history[name], since)
        sides[name] = _Sides(old, last if exists_after(last) else None, last)
    _join_renames(sides, history, since)
    found = (_difference(reader, store, name, sides[name], masked) for name in sorted(sides))
    return [one for one in found if one]


def _changed_notes(reader: Reader, history: History, since: float | None) -> list[str]:
    if since is not None:
        return list(history)
    latest = next(bursts(events[-1] for events in history.values()), [])
    # Notes that a starting daemon found already there are not part of what came next.
    if any(event.found_by == "watcher" for event in latest):
        latest = [event for event in latest if not _was_there(reader, event, event.at)]
    return [event.file for event in latest if event.file]


def _version_before(reader: Reader, events: list[Event], since: float | None) -> Event | None:
    """What a note held at `since`, or without it before its last change."""
    if since is None:
        if len(events) > 1 and exists_after(events[-2]):
            return events[-2]
        return None if exists_after(events[-1]) else events[-1]
    if events[0].at > since and _was_there(reader, events[0], since):
        return events[0]
    return version_at(events, since)


def _join_renames(sides: dict[str, _Sides], history: History, since: float | None) -> None:
    """Make one change of a note that went and the note that it became."""
    for name, (old, new, last) in list(sides.items()):
        in_range = (e for e in history[name] if e is last or (since and e.at > since))
        origin = next((event.old_file for event in in_range if event.old_file), None)
        if old is None and new and origin:
            former = sides.get(origin, _Sides(new._replace(file=origin), None, last))
            if former.old and not former.new:
                sides.pop(origin, None)
                sides[name] = _Sides(former.old, new, last)


def _was_there(reader: Reader, event: Event, moment: float) -> bool:
    """Whether a note was found by the very first look, and is older than the moment."""
    first = first_look(reader, event.store_id)
    is_first = event.event == "created" and event.found_by == "scan" and event.at <= first
    return is_first and (event.mtime_ns or 0) / 1e9 <= moment


def _difference(
    reader: Reader, store: Store, file: str, sides: _Sides, masked: bool
) -> Difference | None:
    old, new, last = sides
    if old is None or new is None:
        if old is new:
            return None
        event = "created" if new else "deleted"
    elif old.file != file:
        event = "renamed"
    elif old is new or (old.digest and old.digest == new.digest):
        return None
    else:
        event = "modified"
    before, after = (reader.content(side.digest) if side else b"" for side in (old, new))
    lines = None if before is None or after is None else hunks(before, after, masked=masked)
    return Difference(store.name, file, event, last.at, old, new, lines)
