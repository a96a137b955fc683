"""Comparing a store's listing with the index, and recording file events and versions."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from ...claude.files import LARGEST_KEPT, File, Listing, is_note, storable
from .. import bulk, contents
from ..schema import file_events, files

# A file written again within one tick of the kernel's clock keeps its timestamps.
_TICK_NS = 20_000_000
_UNSETTLED = 0


class IndexedFile(NamedTuple):
    size: int
    mtime_ns: int
    ctime_ns: int
    is_note: bool
    digest: str | None
    retired: bool = False

    @property
    def likeness(self) -> tuple[str | int, int]:
        """What a rename leaves as it was. A note of which no copy is kept has only its size."""
        return self.digest or self.size, self.mtime_ns

    def has_size_and_time_of(self, other: "IndexedFile") -> bool:
        return (self.size, self.mtime_ns) == (other.size, other.mtime_ns)


class FileChanges(NamedTuple):
    entries: dict[str, IndexedFile]
    events: list[dict[str, Any]]
    settled: bool  # false if the next look must compare again, even if the listing is the same


_ENTRIES = select(files.c.path, *(files.c[field] for field in IndexedFile._fields)).where(
    files.c.store_id == bindparam("store")
)


def indexed(connection: Connection, store_id: int) -> dict[str, IndexedFile]:
    rows = connection.execute(_ENTRIES, {"store": store_id})
    return {row[0]: IndexedFile._make(row[1:]) for row in rows}


def compare(
    connection: Connection,
    store_id: int,
    before: dict[str, IndexedFile],
    listing: Listing,
    read: Callable[[str], bytes] | None,
) -> FileChanges:
    """Bring a store's files and versions up to date. The caller records the events.

    Without `read`, no note is opened and no version is kept.
    """
    hidden = tuple(listing.unreadable)
    after = {path: entry for path, entry in before.items() if path.startswith(hidden)}
    settled = True
    for file in sorted(listing.files):
        path, size, mtime_ns, ctime_ns, _ = file
        old = before.get(path)
        if old and (old.size, old.mtime_ns, old.ctime_ns) == (size, mtime_ns, ctime_ns):
            after[path] = old
            continue
        entry = _index_file(connection, file, old, read)
        if entry:
            after[path] = entry
            settled &= entry.ctime_ns != _UNSETTLED
        else:
            settled = False

    changed = ((path, e) for path, e in after.items() if e != before.get(path))
    rows = [{"store_id": store_id, "path": path, **e._asdict()} for path, e in changed]
    bulk.put(connection, files, rows)
    gone = [{"gone": path} for path in before.keys() - after.keys()]
    if gone:
        which = (files.c.store_id == store_id) & (files.c.path == bindparam("gone"))
        connection.execute(delete(files).where(which), gone)
    return FileChanges(after, _events(connection, store_id, before, after), settled)


def _index_file(
    connection: Connection, file: File, old: IndexedFile | None, read: Callable[[str], bytes] | None
) -> IndexedFile | None:
    path, size, mtime_ns, ctime_ns, _ = file
    mtime_ns = storable(mtime_ns)
    ctime_ns = storable(ctime_ns)
    entry = IndexedFile(size, mtime_ns, ctime_ns, is_note(file), None)
    if not entry.is_note or size > LARGEST_KEPT or read is None:
        return entry
    is_fresh = abs(time.time_ns() - ctime_ns) < _TICK_NS
    try:
        content = read(path)
    except FileNotFoundError:
        return None
    except OSError:
        same = old is not None and old.has_size_and_time_of(entry)
        return entry._replace(ctime_ns=_UNSETTLED, digest=old.digest if old and same else None)
    ctime_ns = _UNSETTLED if is_fresh or len(content) != size else ctime_ns
    return IndexedFile(len(content), mtime_ns, ctime_ns, True, contents.keep(connection, content))


def _events(
    connection: Connection,
    store_id: int,
    before: dict[str, IndexedFile],
    after: dict[str, IndexedFile],
) -> list[dict[str, Any]]:
    before = {path: entry for path, entry in before.items() if entry.is_note}
    after = {path: entry for path, entry in after.items() if entry.is_note}
    deleted = {path: entry for path, entry in before.items() if path not in after}
    origins = {entry.likeness: path for path, entry in deleted.items()}
    events = []
    for path, entry in after.items():
        old = before.get(path)
        if old is None:
            origin = origins.pop(entry.likeness, None)
            deleted.pop(origin or "", None)
            events.append(event(path, "renamed" if origin else "created", entry, origin))
        elif None in (old.digest, entry.digest) and old.has_size_and_time_of(entry):
            if entry.digest:
                _add_content_to_last_event(connection, store_id, path, entry.digest)
        elif old.digest != entry.digest or entry.digest is None:
            events.append(event(path, "modified", entry))
    return events + [event(path, "deleted", entry) for path, entry in deleted.items()]


def event(
    path: str | None, kind: str, entry: IndexedFile | None = None, old_file: str | None = None
) -> dict[str, Any]:
    return {
        "file": path,
        "event": kind,
        "old_file": old_file,
        "digest": entry and entry.digest,
        "size": entry and entry.size,
        "mtime_ns": entry and entry.mtime_ns,
        "on_purpose": bool(entry and entry.retired and kind == "deleted"),
    }


def _add_content_to_last_event(
    connection: Connection, store_id: int, path: str, digest: str
) -> None:
    """A note that has become readable has not changed: its last event gains the content."""
    mine = (file_events.c.store_id == store_id) & (file_events.c.file == path)
    last = select(func.max(file_events.c.id)).where(mine).scalar_subquery()
    connection.execute(update(file_events).where(file_events.c.id == last).values(digest=digest))
