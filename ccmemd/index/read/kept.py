"""Where content is kept. It reads the tables: the views omit roots that the config leaves out."""

from typing import NamedTuple

from .reader import Reader


class Holder(NamedTuple):
    folder: str
    store: str
    file: str
    digest: str | None
    last_event: int | None


def versions(reader: Reader) -> list[Holder]:
    query = """SELECT folder, name, file, coalesce(digest, withheld) AS kept, max(e.id)
        FROM file_events e JOIN stores s ON s.id = store_id
        WHERE file IS NOT NULL GROUP BY store_id, file, kept"""
    return list(map(Holder._make, reader.rows(query)))


def on_disk(reader: Reader) -> list[Holder]:
    query = "SELECT folder, name, f.path, digest, NULL FROM files f JOIN stores ON id = store_id"
    return list(map(Holder._make, reader.rows(query)))


def undo_data(reader: Reader) -> list[tuple[str, str | None]]:
    """The path and digest on each side of each step."""
    return list(reader.rows('SELECT path, "before" FROM steps UNION SELECT path, after FROM steps'))


def digests(reader: Reader, start: str = "") -> list[str]:
    query = "SELECT digest FROM contents WHERE digest GLOB ?"
    return [digest for (digest,) in reader.rows(query, f"{start}*")]


def folder_paths(reader: Reader) -> list[str]:
    """The paths of all stores and all recorded workspaces."""
    query = "SELECT folder FROM stores UNION SELECT path FROM recorded"
    return [path for (path,) in reader.rows(query)]
