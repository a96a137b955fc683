"""A snapshot of the index, and the queries about stores and their files."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, Self

from ...classify.verdict import Reason, Status
from ...claude.files import MEMORY_INDEX
from ...claude.kinds import INNER_FOLDER
from ...disk import system
from ...errors import Failure
from ...locations import index_file
from ..values import REVISION, to_sql
from .rows import Event, Span, Store, StoredClaim, StoredFile, StoredRoot


class NotReady(Failure):
    """There is no index yet, or it is an older version's."""


def connect(file: str) -> sqlite3.Connection:
    """Read-only, so that it never checkpoints behind the writers' backs."""
    path = "".join(f"%{byte:02x}" for byte in os.fsencode(file))
    # Apple's SQLite cannot make the WAL's files read-only. Where they are absent, so are writers.
    can_open = system.LINUX or os.path.exists(f"{file}-wal")
    # A writer killed outside WAL mode leaves a journal, which only a writable connection undoes.
    mode = "ro" if can_open and not os.path.exists(f"{file}-journal") else "rw"
    return sqlite3.connect(f"file:{path}?mode={mode}", uri=True, timeout=60, isolation_level=None)


def revision_of(connection: sqlite3.Connection) -> str | None:
    if not connection.execute(
        "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
    ).fetchall():
        return None
    return next((str(v) for (v,) in connection.execute("SELECT * FROM alembic_version")), None)


def check_revision(revision: str | None) -> str | None:
    if revision is not None and not (len(revision) == 4 and "0001" <= revision <= REVISION):
        raise Failure(
            f"{index_file()} was written by a newer ccmemd (schema {revision}, not {REVISION})",
            "It has not been touched. Upgrade ccmemd to use it.",
        )
    return revision


def is_corruption(error: BaseException) -> bool:
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Reader:
    """One consistent snapshot of the index, until it is closed."""

    def __init__(self, file: str | None = None) -> None:
        file = file or index_file()
        if not os.path.exists(file):
            raise NotReady("there is no index yet", "Run `ccmemd scan` to make one.")
        self._connection = connect(file)
        self._every_store: list[Store] | None = None
        try:
            # A snapshot reads most pages once, and a daemon would keep the room for them for good.
            self._connection.execute("PRAGMA cache_size = -256")
            self._connection.execute("BEGIN")
            if check_revision(revision_of(self._connection)) != REVISION:
                raise NotReady("the index needs an upgrade", "Run `ccmemd scan` to upgrade it.")
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        """Run a query of this package's. Names that are not UTF-8 go in and come out as text."""
        bound = [to_sql(value) if isinstance(value, str) else value for value in parameters]
        for row in self._connection.execute(query, bound):
            if bytes in map(type, row):
                row = tuple(os.fsdecode(v) if type(v) is bytes else v for v in row)
            yield row

    def numbers(self, query: str, *parameters: float) -> list[tuple[Any, ...]]:
        """The rows of a query that has no text in or out, which spares a look at each value."""
        return self._connection.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        return next(self.rows(query, *parameters), (None,))[0]

    def select_stores(self, where: str, *parameters: object) -> list[Store]:
        rows = self.rows(f"SELECT * FROM v_stores WHERE {where} ORDER BY name, root", *parameters)
        return list(map(Store.from_row, rows))

    def stores(self) -> list[Store]:
        return [store for store in self.every_store() if not store.is_removed]

    def stores_with(self, status: Status) -> list[Store]:
        return self.select_stores("status = ?", status)

    def replaced_stores(self) -> list[Store]:
        """Those whose workspace has moved, and at whose path another folder stands."""
        return self.select_stores("reason = ?", Reason.REPLACED)

    def stores_at(self, paths: Sequence[str]) -> list[Store]:
        """Those whose workspace is, was or has moved to one of these."""
        marks = ", ".join(f"?{number}" for number in range(1, len(paths) + 1))
        return self.select_stores(f"path IN ({marks}) OR moved_to IN ({marks})", *paths)

    def stores_in(self, folder: str) -> list[Store]:
        """Those that lead to a folder, through a link or not. The one named so comes first."""
        found = self.select_stores(
            "folder = ? OR real_folder = ?", folder, os.path.realpath(folder)
        )
        return sorted(found, key=lambda store: store.folder != folder)

    def team_of(self, store: Store) -> list[Store]:
        """The team store inside it, if there is one."""
        return self.select_stores("folder = ?", f"{store.folder}/{INNER_FOLDER}")

    def every_store(self) -> list[Store]:
        """Removed ones too. Many parts of one command ask, and a snapshot does not change."""
        if self._every_store is None:
            self._every_store = self.select_stores("1")
        return list(self._every_store)

    def store(self, store_id: int) -> Store | None:
        return next(iter(self.select_stores("id = ?", store_id)), None)

    def stores_with_memory_index(self) -> set[int]:
        """The ids of the stores whose `note_count` includes a MEMORY.md."""
        query = """SELECT json_group_array(id) FROM stores s WHERE EXISTS
            (SELECT 1 FROM files WHERE store_id = s.id AND path = ? AND is_note)"""
        return set(json.loads(self.value(query, MEMORY_INDEX)))

    def spans(self, store_id: int | None = None) -> list[Span]:
        query = f"SELECT * FROM v_spans WHERE {_of(store_id)} ORDER BY since, id"
        return list(map(Span._make, self.rows(query, store_id)))

    def events(
        self, store_id: int | None = None, *, since: float = 0, after: int = 0
    ) -> list[Event]:
        return list(self.each_event(store_id, since=since, after=after))

    def each_event(
        self, store_id: int | None = None, *, since: float = 0, after: int = 0
    ) -> Iterator[Event]:
        """Yield the events one at a time, since a storm can leave any number."""
        query = f"SELECT * FROM v_events WHERE {_of(store_id)} AND at >= ?2 AND id > ?3 ORDER BY id"
        return map(Event._make, self.rows(query, store_id, since, after))

    def files(self, store_id: int | None = None, *, only_others: bool = False) -> list[StoredFile]:
        """The files of one store or of all. `only_others` leaves out the notes."""
        which = _of(store_id)
        if only_others:
            which += " AND NOT is_note"
        query = f"SELECT * FROM v_files WHERE {which} ORDER BY store_id, file"
        return list(map(StoredFile._make, self.rows(query, store_id)))

    def last_event(self, store_id: int, file: str) -> Event | None:
        query = "SELECT * FROM v_events WHERE store_id = ? AND file = ? ORDER BY id DESC LIMIT 1"
        return next(map(Event._make, self.rows(query, store_id, file)), None)

    def last_written(self, store_id: int, *, since: float | None) -> float | None:
        query = """SELECT max(at) FROM file_events
            WHERE store_id = ? AND at > ? AND event != 'deleted'"""
        latest: float | None = self.value(query, store_id, since)
        return latest

    def has_changed_since_relink(self, store_id: int) -> bool:
        """A replaced store stays relinked meanwhile, as the changes may be the newcomer's."""
        query = """SELECT 1 FROM file_events e JOIN stores s ON s.id = e.store_id
            WHERE s.id = ? AND e.id > coalesce(s.relinked_through, 0) AND e.event != 'deleted'"""
        return bool(self.value(query, store_id))

    def store_stamps(self) -> dict[int, str]:
        """For each store, a text that changes whenever its files do."""
        query = """SELECT id, hex(fingerprint) || ' ' || (excluded_by IS NULL) || ' ' ||
                ifnull((SELECT max(id) FROM tallies WHERE store_id = s.id), 0)
            FROM stores s WHERE root_id IN (SELECT id FROM roots WHERE active)"""
        return dict(self.rows(query))

    def transcript_stamps(self) -> list[str]:
        """For each folder with transcripts, a text that changes whenever one of them does."""
        query = """SELECT hex(fingerprint) FROM projects p WHERE EXISTS
            (SELECT 1 FROM readings WHERE root_id = p.root_id AND project = p.name)
            ORDER BY root_id, name"""
        return [stamp for (stamp,) in self.rows(query)]

    def claims(self, store_id: int) -> list[StoredClaim]:
        query = "SELECT * FROM v_claims WHERE store_id = ? ORDER BY seen_at DESC, path"
        return list(map(StoredClaim._make, self.rows(query, store_id)))

    def roots(self) -> list[StoredRoot]:
        return list(map(StoredRoot._make, self.rows("SELECT * FROM v_roots")))

    def scanned_at(self) -> float | None:
        latest: float | None = self.value("SELECT at FROM v_scans ORDER BY id DESC LIMIT 1")
        return latest

    def keeps_all(self, digests: list[str]) -> bool:
        query = "SELECT 1 FROM json_each(?) WHERE value NOT IN (SELECT digest FROM contents)"
        return not self.value(query, json.dumps(digests))

    def content(self, digest: str | None) -> bytes | None:
        """The kept bytes of a version, if there are any."""
        import zlib  # the hook reads no content

        query = "SELECT data FROM contents WHERE digest = ?"
        row = self._connection.execute(query, (digest,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def mark(self, name: str) -> Any:
        return json.loads(self.value("SELECT value FROM marks WHERE name = ?", name) or "null")


def _of(store_id: int | None) -> str:
    """The id is bound as ?1, since compiling a query on a view takes longer than running it."""
    return "?1 IS NULL" if store_id is None else "store_id = ?1"


def reader_if_any() -> contextlib.AbstractContextManager[Reader | None]:
    """A snapshot, or None if there is no index that can be read, for what works without one."""
    try:
        return Reader()
    except (Failure, sqlite3.DatabaseError):
        return contextlib.nullcontext()
