"""What the index knows that bears on `exclude`: moves, and the copies that are withheld."""

import json
import math
from typing import NamedTuple

from .reader import Reader

MARK = "exclude"
# Set while the search tables may hold words of what has been excluded since they were built.
OUTDATED_TABLES_MARK = "exclude_outdates_search_tables"
VISITS_MARK = "excluded_visits"


class Trace(NamedTuple):
    """A folder that was seen to be excluded, so that it is known again wherever it turns up."""

    path: str
    origin: str  # the path by which the config excludes it
    inode: int
    birth_ns: int | None
    until: float | None = None  # when it was first missed at `path`


class Applied(NamedTuple):
    """The exclusions that the index was last brought in line with."""

    folders: tuple[str, ...] = ()
    traces: tuple[Trace, ...] = ()
    launches: int = 0  # how many folders sessions had begun in

    @classmethod
    def from_json(cls, mark: list[object] | None) -> "Applied":
        if not mark:
            return cls()
        folders, traces, launches = mark
        assert isinstance(folders, list) and isinstance(traces, list) and isinstance(launches, int)
        return cls(tuple(folders), tuple(Trace(*one) for one in traces), launches)


class Visit(NamedTuple):
    """That a session worked in an excluded folder. It outlasts the transcript that showed it."""

    folder: str
    transcript: str
    began_at: float | None


class Relinked(NamedTuple):
    old: str
    new: str
    bond: str
    at: float
    until: float | None


class WithheldCopies(NamedTuple):
    versions: int
    prompts: int


def applied(reader: Reader) -> Applied:
    return Applied.from_json(reader.mark(MARK))


def visits(reader: Reader) -> dict[str, Visit]:
    """By session, for those of which a prompt or a conversation had been kept."""
    return {session: Visit(*one) for session, one in (reader.mark(VISITS_MARK) or {}).items()}


def store_ids(reader: Reader) -> frozenset[int]:
    query = "SELECT id FROM stores WHERE excluded_by IS NOT NULL"
    return frozenset(store_id for (store_id,) in reader.rows(query))


def moves(reader: Reader) -> list[tuple[str, str]]:
    """The old and the new path of each workspace that is known to be elsewhere now."""
    query = """SELECT path, found_at FROM witnesses WHERE found_at IS NOT NULL
        UNION SELECT path, moved_to FROM stores WHERE path IS NOT NULL AND moved_to IS NOT NULL"""
    return list(reader.rows(query))


def relinks(reader: Reader) -> list[Relinked]:
    """The relinks that stand, by workspace. A store with no known path is named by its folder."""
    query = """SELECT coalesce(s.path, s.folder), l.workspace, l.bond, l.at, l.until
        FROM relinks l JOIN stores s ON s.id = l.store_id WHERE NOT l.is_undone"""
    return list(map(Relinked._make, reader.rows(query)))


def witnessed_as(reader: Reader, inode: int, birth_ns: int) -> list[str]:
    """The paths at which this very folder has been a workspace."""
    query = "SELECT path FROM witnesses WHERE inode = ? AND birth_ns = ?"
    return [path for (path,) in reader.rows(query, str(inode), birth_ns)]


def witnessed_inodes(reader: Reader) -> set[int]:
    return {int(inode) for (inode,) in reader.rows("SELECT inode FROM witnesses")}


def recorded_as(reader: Reader, name: str) -> list[str]:
    """The folders that sessions or settings have tied to the store of this name."""
    query = "SELECT DISTINCT path FROM recorded WHERE name = ?"
    return [path for (path,) in reader.rows(query, name)]


def launch_count(reader: Reader) -> int:
    return int(reader.value("SELECT count(*) FROM launches"))


def holds_a_note_from(reader: Reader, folder: str, until: float) -> bool:
    """Whether the store in a folder still has a note that it had at that time, edited or not."""
    query = """SELECT 1 FROM stores s JOIN files f ON f.store_id = s.id
            JOIN file_events e ON e.store_id = s.id AND e.file = f.path
        WHERE s.folder = ? AND e.event != 'deleted' AND e.mtime_ns / 1e9 <= ?
            AND NOT EXISTS (SELECT 1 FROM file_events later WHERE later.store_id = s.id
                AND later.file = e.file AND later.id > e.id AND later.event = 'deleted')"""
    return bool(reader.value(query, folder, until))


def prompt_places(reader: Reader) -> list[tuple[str, str, float]]:
    """For each session with a kept prompt: its id, its folder and its first prompt's time."""
    query = """SELECT session, directory, min(at) FROM prompts WHERE directory IS NOT NULL
        GROUP BY session, directory"""
    return list(reader.rows(query))


def withheld_copies(reader: Reader) -> WithheldCopies:
    query = """SELECT
        (SELECT count(DISTINCT withheld) FROM file_events WHERE withheld IS NOT NULL),
        (SELECT count(*) FROM prompts WHERE is_withheld AND coalesce(title, text) IS NOT NULL)"""
    return WithheldCopies._make(next(reader.rows(query)))


def has_withheld_versions(reader: Reader, store_id: int) -> bool:
    query = "SELECT 1 FROM file_events WHERE store_id = ? AND withheld IS NOT NULL"
    return bool(reader.value(query, store_id))


def withheld_digests(reader: Reader, event_ids: list[int]) -> dict[int, str]:
    """By event id, the versions among these that are kept, and hidden."""
    query = """SELECT id, withheld FROM file_events
        WHERE withheld IS NOT NULL AND id IN (SELECT value FROM json_each(?))"""
    return dict(reader.rows(query, json.dumps(event_ids)))


def last_withheld_events(reader: Reader) -> dict[str, float]:
    """By a store's folder, the last event whose version is excluded: all, while the store is."""
    query = """SELECT folder, max(e.id) FROM file_events e JOIN stores s ON s.id = store_id
        WHERE withheld IS NOT NULL GROUP BY folder"""
    last: dict[str, float] = dict(reader.rows(query))
    whole = reader.rows("SELECT folder FROM stores WHERE excluded_by IS NOT NULL")
    return last | {folder: math.inf for (folder,) in whole}


def withheld_sessions(reader: Reader) -> set[str]:
    return {one for (one,) in reader.rows("SELECT session FROM prompts WHERE is_withheld")}
