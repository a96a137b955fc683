"""What the index knows of workspaces: where they were seen, and where sessions ran."""

from typing import NamedTuple

from .reader import Reader


class Launch(NamedTuple):
    root: str
    directory: str
    at: float  # when a session that began there was last active; 0 if unknown


class SeenFolder(NamedTuple):
    store_id: int
    path: str
    birth_ns: int | None
    volume: str


class SeenRepository(NamedTuple):
    remote: str | None
    root_commit: str | None


class Sighted(NamedTuple):
    """A folder that was seen at a store's workspace path."""

    seen_at: float
    replaced_at: float | None
    found_at: str | None  # where it is now, if it has left
    inode: str
    birth_ns: int | None
    remote: str | None
    root_commit: str | None


class Assertion(NamedTuple):
    """What the user has said about a store's workspace."""

    is_possible: bool  # false if the store belongs to no workspace
    stands: bool
    path: str | None  # where only their word ever placed it, even if that folder has gone since


def launches(reader: Reader) -> list[Launch]:
    return list(map(Launch._make, reader.rows("SELECT * FROM v_launches")))


def live_repositories(reader: Reader) -> dict[int, SeenRepository]:
    """By store id, what was last seen of each live workspace that is a checkout of its own."""
    query = """SELECT s.id, remote, root_commit FROM stores s
            JOIN witnesses w ON w.store_id = s.id AND w.path = s.path
        WHERE s.status = 'EXISTING' AND s.declaration IS NULL AND found_at IS NULL
            AND main_checkout IS NULL AND coalesce(remote, root_commit) IS NOT NULL
        ORDER BY w.id"""
    return {row[0]: SeenRepository(*row[1:]) for row in reader.rows(query)}


def seen_with_inode(reader: Reader, inode: int) -> list[SeenFolder]:
    query = "SELECT store_id, path, birth_ns, volume FROM witnesses WHERE inode = ?"
    return list(map(SeenFolder._make, reader.rows(query, str(inode))))


def seen_at_path(reader: Reader, store_id: int, path: str | None) -> list[Sighted]:
    """The folders that have stood at a store's path, in the order in which they came."""
    query = """SELECT seen_at, replaced_at, found_at, inode, birth_ns, remote, root_commit
        FROM witnesses WHERE store_id = ? AND path = ? ORDER BY id"""
    return list(map(Sighted._make, reader.rows(query, store_id, path)))


def emptied_after(reader: Reader, store_id: int, moment: float) -> float | None:
    """When a scan first found a store without any file, from a moment on."""
    query = """SELECT min(at) FROM file_events
        WHERE store_id = ? AND file IS NULL AND event = 'deleted' AND at >= ?"""
    emptied_at: float | None = reader.value(query, store_id, moment)
    return emptied_at


def stores_whose_folder_was_replaced(reader: Reader) -> set[int]:
    """The ids of the stores at whose path one folder has been seen to follow another."""
    query = "SELECT store_id FROM witnesses WHERE replaced_at IS NOT NULL"
    return {store_id for (store_id,) in reader.rows(query)}


def was_one(reader: Reader, path: str) -> bool:
    query = "SELECT 1 FROM witnesses WHERE path = ?1 UNION ALL SELECT 1 FROM stores WHERE path = ?1"
    return bool(reader.value(query, path))


def recorded_with_prefix(reader: Reader, start: str) -> list[str]:
    """The paths whose store name is `start`, a hyphen and a hash."""
    query = "SELECT DISTINCT path FROM recorded WHERE name > ? AND name < ? ORDER BY path"
    return [path for (path,) in reader.rows(query, f"{start}-", f"{start}.")]


def transcript_folders(reader: Reader, root: str) -> dict[str, str]:
    """By the name of each project folder, the directory that its sessions ran in."""
    query = """SELECT DISTINCT project, directory FROM readings JOIN roots r ON r.id = root_id
        WHERE r.path = ? AND directory IS NOT NULL ORDER BY project"""
    return dict(reader.rows(query, root))


def folders_by_transcript(reader: Reader, root: str, project: str) -> dict[str, str | None]:
    """By the name of each transcript in a project folder, the directory that its session ran in."""
    query = """SELECT file, directory FROM readings JOIN roots r ON r.id = root_id
        WHERE r.path = ? AND project = ?"""
    return dict(reader.rows(query, root, project))


def session_folders_without_a_store(reader: Reader) -> list[str]:
    """The directories that have transcripts and no project store, the last used first."""
    query = """SELECT directory FROM readings
        WHERE directory IS NOT NULL AND (root_id, project) NOT IN (
            SELECT root_id, name FROM stores WHERE kind = 'project' AND status != 'REMOVED')
        GROUP BY directory ORDER BY max(mtime_ns) DESC"""
    return [directory for (directory,) in reader.rows(query)]


class OldTranscripts(NamedTuple):
    folder: str
    directories: list[str]  # the one that their sessions ran in, if that is known
    transcripts: int


_OLDER_TRANSCRIPTS = """readings WHERE root_id = (SELECT id FROM roots WHERE path = ?)
    AND mtime_ns < ? AND project != '' AND size > 0 AND file NOT GLOB 'agent-*'"""


def count_transcripts_older_than(reader: Reader, root: str, moment: float) -> int:
    """How many sessions' transcripts in a root last changed before a moment."""
    [(number,)] = reader.rows(f"SELECT count(*) FROM {_OLDER_TRANSCRIPTS}", root, moment * 1e9)
    return int(number)


def transcripts_older_than(reader: Reader, root: str, moment: float) -> list[OldTranscripts]:
    """The same count for each project folder, which takes longer."""
    query = f"SELECT project, max(directory), count(*) FROM {_OLDER_TRANSCRIPTS} GROUP BY project"
    return [
        OldTranscripts(f"{root}/projects/{project}", [directory] if directory else [], number)
        for project, directory, number in reader.rows(query, root, moment * 1e9)
    ]


def assertion_about(reader: Reader, store_id: int) -> Assertion:
    query = "SELECT owned, declaration IS NOT NULL, declared_path FROM stores WHERE id = ?"
    return Assertion._make(next(reader.rows(query, store_id)))


def every_place(reader: Reader) -> tuple[set[str], ...]:
    """Stores' folders, roots and workspaces, even under a root that the config leaves out."""
    queries = (
        "SELECT folder FROM stores UNION SELECT real_folder FROM stores",
        "SELECT path FROM roots",
        "SELECT path FROM stores WHERE status = 'EXISTING' UNION SELECT directory FROM launches",
    )
    return tuple({path for (path,) in reader.rows(query) if path} for query in queries)
