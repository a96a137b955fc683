"""What changed in a store, from kept versions."""

from typing import NamedTuple

from ..index.read import Event, Reader, Store
from ..index.read.authors import first_look
from ..notes.versions import bursts, exists_after, history_of, version_at
from ..plans.differences import hunks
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


def differences(
    reader: Reader, store: Store, file: str | None, since: float | None, *, masked: bool = False
) -> list[Difference]:
    """Each note from `since` to now; without it, the last change of the latest to change."""
    history = history_of(reader, store)
    lasts = [events[-1] for events in history.values()]
    if file is not None:
        lasts = [history[file][-1]]
    elif since is None:
        lasts = next(bursts(lasts), [])
        # Notes that a starting daemon found already there are not part of what came next.
        if any(event.found_by == "watcher" for event in lasts):
            lasts = [event for event in lasts if not _was_there(reader, event, event.at)]
    sides = {}
    for last in lasts:
        events = history[last.file or ""]
        if since is None:
            old = events[-2] if len(events) > 1 and exists_after(events[-2]) else None
            old = old or (None if exists_after(last) else last)
        elif events[0].at > since and _was_there(reader, events[0], since):
            old = events[0]
        else:
            old = version_at(events, since)
        sides[last.file or ""] = old, last if exists_after(last) else None, last
    for name, (old, new, last) in list(sides.items()):
        arrivals = (
            e for e in history[name] if e.old_file and (e is last or since and e.at > since)
        )
        if old is None and new and (origin := next((e.old_file for e in arrivals), None)):
            before, after, _ = sides.get(origin, (new._replace(file=origin), None, None))
            if before and not after:
                sides.pop(origin, None)
                sides[name] = before, new, last
    found = (_difference(reader, store, name, *sides[name], masked) for name in sorted(sides))
    return [one for one in found if one]


def _was_there(reader: Reader, event: Event, moment: float) -> bool:
    """Whether a note was found by the very first look, and is older than the moment."""
    first = first_look(reader, event.store_id)
    is_first = event.event == "created" and event.found_by == "scan" and event.at <= first
    return is_first and (event.mtime_ns or 0) / 1e9 <= moment


def _difference(
    reader: Reader,
    store: Store,
    file: str,
    old: Event | None,
    new: Event | None,
    last: Event,
    masked: bool,
) -> Difference | None:
    if old is None or new is None:
        if old is new:
            return None
        event = "created" if new else "deleted"
    elif old.file != file:
        event = "renamed"
    elif old is new or old.digest and old.digest == new.digest:
        return None
    else:
        event = "modified"
    before, after = (reader.content(side.digest) if side else b"" for side in (old, new))
    lines = None if before is None or after is None else hunks(before, after, masked=masked)
    return Difference(store.name, file, event, last.at, old, new, lines)
