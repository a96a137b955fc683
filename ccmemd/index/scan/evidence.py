"""Gathering recorded evidence. It is kept, because Claude Code deletes old transcripts."""

import contextlib
import functools
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from ...claude import prompt_history
from ...claude.files import open_regular
from ...claude.names import encode
from ...claude.resuming import Bookmark, LogReader
from ...claude.transcripts import read_directories, spells
from ...disk.digests import fingerprint
from ...locations import path_and_parents
from .. import bulk, database
from ..schema import launches, projects, readings, recorded
from ..values import to_sql
from .purges import PurgeRecorder
from .roots import Root

_COLUMNS = (*Bookmark._fields, "finished", "directory", "first_read_at")
_HISTORY = prompt_history.NAME
_PROJECTS = "SELECT name, fingerprint, has_cwd FROM projects WHERE root_id = ? AND name IN ({})"


class Reading(NamedTuple):
    bookmark: Bookmark
    finished: bool
    directory: str | None = None
    first_read_at: float = 0


class ProjectFolder(NamedTuple):
    """What one project folder holds."""

    name: str
    transcripts: dict[str, tuple[int, int, int]]  # size, mtime in ns, inode
    folders: list[str]
    has_linked_memory: bool


def _list_project(root: Root, name: str) -> ProjectFolder:
    transcripts = {}
    folders = []
    linked = False
    with contextlib.suppress(OSError), os.scandir(f"{root.path}/projects/{name}") as entries:
        for entry in entries:
            file = entry.name
            if file.endswith(".jsonl"):
                try:
                    info = entry.stat(follow_symlinks=False)
                except OSError:
                    continue
                transcripts[file] = info.st_size, info.st_mtime_ns, info.st_ino
            elif file == "memory":
                linked = entry.is_symlink()
            elif entry.is_dir(follow_symlinks=False):
                folders.append(file)
    return ProjectFolder(name, transcripts, folders, linked)


class Gatherer:
    """Reads what is new in one root, inside one transaction."""

    def __init__(self, connection: Connection, root: Root) -> None:
        self._connection = connection
        self._root = root
        self._in_root = readings.c.root_id == root.id
        self._purges = PurgeRecorder(connection, root)
        self._directories: set[str] = set()
        self._launches: dict[str, float] = {}
        self._readings: list[dict[str, Any]] = []
        self._projects: list[dict[str, Any]] = []

    def read_history(self) -> None:
        path = os.path.join(self._root.path, _HISTORY)
        before = self._earlier("").get(_HISTORY) if self._purges.knows_history() else None
        with contextlib.suppress(OSError):
            now = Bookmark.of(os.stat(path))
            if before and before.bookmark.is_unchanged(now):
                return
            with open_regular(path, follow=True) as stream:
                log = LogReader(stream, now, before.bookmark if before else None)
                first_prompts: dict[str, float] = {}
                for directory, when, _ in log.read(prompt_history.read_launches):
                    if directory:
                        self._directories.add(directory)
                        self._note_launch(directory, when)
                        first_prompts.setdefault(directory, when)
                if log.is_resumed:
                    self._purges.history_grew(first_prompts)
                else:
                    last_seen = before.bookmark.mtime_ns / 1e9 if before else 0
                    self._purges.history_was_rewritten(first_prompts, last_seen)
                self._keep("", _HISTORY, Reading(log.bookmark(), finished=True))

    def read_projects(
        self, names: Sequence[str], *, to_the_end: bool = False
    ) -> list[ProjectFolder]:
        """Each transcript is read until it names its own project, unless `to_the_end`."""
        listed = [_list_project(self._root, name) for name in names]
        query = _PROJECTS.format(", ".join("?" * len(listed)))
        rows = bulk.driver(self._connection).execute(query, [self._root.id, *map(to_sql, names)])
        known = {os.fsdecode(name): (listing, bool(has_cwd)) for name, listing, has_cwd in rows}
        for project in listed:
            before, has_cwd = known.get(project.name, (None, False))
            current = fingerprint(project.transcripts)
            if current == before and not to_the_end:
                continue
            earlier = self._earlier(project.name) if project.name in known else {}
            complete = True
            for file, listing in project.transcripts.items():
                seen = Bookmark.at_start(*listing)
                try:
                    has_cwd |= self._read(project.name, file, earlier.get(file), seen, to_the_end)
                except OSError:
                    complete = False
            gone = {file: one for file, one in earlier.items() if file not in project.transcripts}
            self._drop(project.name, gone)
            self._projects.append(
                {"name": project.name, "fingerprint": current if complete else None}
                | {"has_cwd": has_cwd, "root_id": self._root.id}
            )
        return listed

    def unfinished_projects(self) -> Sequence[str]:
        query = select(readings.c.project).where(self._in_root, ~readings.c.finished)
        return self._connection.scalars(query.distinct()).all()

    def forget_projects_except(self, present: Iterable[str]) -> None:
        query = select(readings.c.project).where(self._in_root).distinct()
        for name in set(self._connection.scalars(query).all()) - {"", *present}:
            self._drop(name, self._earlier(name))

    def save(self) -> set[str]:
        """Record what was read, and return the names of the stores that it may bear on."""
        root_id = self._root.id
        paths = {path for directory in self._directories for path in path_and_parents(directory)}
        claims = [{"root_id": root_id, "name": encode(path), "path": path} for path in paths]
        bulk.put(self._connection, recorded, claims)
        if self._launches:
            new = insert(launches)
            latest = {"at": func.max(launches.c.at, new.excluded.at)}
            rows = [
                {"root_id": root_id, "directory": d, "at": t} for d, t in self._launches.items()
            ]
            self._connection.execute(
                new.on_conflict_do_update(launches.primary_key, set_=latest), rows
            )
        bulk.put(self._connection, readings, self._readings)
        bulk.put(self._connection, projects, self._projects)
        return {str(claim["name"]) for claim in claims}

    def _read(
        self, project: str, file: str, before: Reading | None, now: Bookmark, to_the_end: bool
    ) -> bool:
        """Read on in one transcript, and return whether it named a directory."""
        found_any = False
        last, finished, own, first_read_at = before or (None, False, None, self._now)
        if last and last.is_unchanged(now) and (finished or not to_the_end):
            return False
        if last and own and last.has_grown(now) and not to_the_end:
            bookmark = now._replace(offset=last.offset, mark=last.mark)
            finished = False
        else:
            with open_regular(f"{self._root.path}/projects/{project}/{file}") as stream:
                log = LogReader(stream, now, last)
                own = own if log.is_resumed else None
                finished = True
                for found, end in log.read(read_directories):
                    found_any = found_any or bool(found)
                    self._directories.update(found)
                    own = own or next((path for path in found if spells(path, project)), None)
                    if own and not to_the_end:
                        finished = end >= now.size
                        break
                bookmark = log.bookmark()
        if own:
            self._note_launch(own, now.mtime_ns / 1e9)
        self._keep(project, file, Reading(bookmark, finished, own, first_read_at))
        return found_any

    @functools.cached_property
    def _now(self) -> float:
        return database.now(self._connection)

    def _note_launch(self, directory: str, when: float) -> None:
        self._launches[directory] = max(when, self._launches.get(directory, 0))

    def _keep(self, project: str, file: str, reading: Reading) -> None:
        key = {"root_id": self._root.id, "project": project, "file": file}
        bookmark, *rest = reading
        self._readings.append(key | dict(zip(_COLUMNS, (*bookmark, *rest), strict=True)))

    def _earlier(self, project: str) -> dict[str, Reading]:
        columns = (readings.c[field] for field in _COLUMNS)
        query = select(readings.c.file, *columns).where(readings.c.project == project)
        rows = self._connection.execute(query.where(self._in_root))
        return {
            file: Reading(Bookmark._make(bookmark), finished, directory, first_read_at)
            for file, *bookmark, finished, directory, first_read_at in rows
        }

    def _drop(self, project: str, files: dict[str, Reading]) -> None:
        self._purges.transcripts_went({file: one.directory for file, one in files.items()})
        gone = [{"gone": file} for file in files]
        if gone:
            which = (readings.c.project == project) & (readings.c.file == bindparam("gone"))
            self._connection.execute(delete(readings).where(self._in_root, which), gone)
