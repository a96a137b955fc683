"""The paths at which a change could change each store."""

import json
from typing import NamedTuple

from .reader import Reader

FOLDERS_WITHOUT_NOTES = "folders_without_notes"  # a mark: by path, the identity of each


class Watched(NamedTuple):
    id: int
    root_id: int
    kind: str
    name: str
    real_folder: str | None
    concerns: list[str]


def watched_stores(reader: Reader) -> list[Watched]:
    query = """SELECT id, root_id, kind, name, real_folder, status != 'REMOVED', path, moved_to,
        candidates, concerns FROM stores"""
    found = []
    for *store, is_there, path, moved_to, candidates, concerns in reader.rows(query):
        listed = [one for text in (candidates, concerns) if text for one in json.loads(text)]
        paths = [one for one in (path, moved_to, *listed) if one and is_there]
        found.append(Watched._make([*store, paths]))
    return found


def known_only_by_name(reader: Reader) -> list[tuple[int, str]]:
    """Root id and project folder, where no transcript has named a folder yet."""
    query = """SELECT s.root_id, s.project FROM stores s
        JOIN projects p ON p.root_id = s.root_id AND p.name = s.project
        WHERE s.evidence = 'name' AND s.status != 'REMOVED' AND NOT p.has_cwd"""
    return [(root_id, project) for root_id, project in reader.rows(query)]
