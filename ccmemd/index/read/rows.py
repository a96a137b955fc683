"""Rows of the documented views. The fields of each are its view's columns, in order."""

import json
from typing import Any, NamedTuple

from ...classify.verdict import SHARING, Evidence, Reason, Status
from ...claude.kinds import Kind
from ...claude.names import LONGEST_PLAIN_NAME, encode, flatten
from ...text.display import printable, shell_word, short_path
from ...text.times import duration_words, iso

# A look-up here is several times as fast as calling the enum.
_WORDS = {word.value: word for kind in (Kind, Status, Reason, Evidence) for word in kind}


class Store(NamedTuple):
    id: int
    name: str
    root: str
    kind: Kind
    folder: str
    real_folder: str | None
    status: Status
    reason: Reason
    evidence: Evidence
    path: str | None
    candidates: list[str]
    moved_to: str | None
    detail: str | None
    since: float
    orphaned_since: float | None
    orphaned_at_first_sight: bool
    pinned: bool
    pin_reason: str | None
    relinked_to: str | None
    file_count: int
    note_count: int
    total_size_bytes: int
    modified_at: float | None
    excluded_by: str | None = None  # the path of its project that `exclude` covers

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> "Store":
        """The store of a row of `v_stores`, with SQLite's texts and numbers given their types."""
        values = list(row)
        for column in _WORD_COLUMNS:
            values[column] = _WORDS[values[column]]
        for column in _FLAG_COLUMNS:
            values[column] = values[column] == 1
        candidates = values[_CANDIDATES_COLUMN]
        values[_CANDIDATES_COLUMN] = json.loads(candidates) if candidates else []
        return cls._make(values)

    @property
    def exists(self) -> bool:
        return self.status is Status.EXISTING

    @property
    def is_orphaned(self) -> bool:
        return self.status is Status.ORPHANED

    @property
    def is_removed(self) -> bool:
        return self.status is Status.REMOVED

    @property
    def is_excluded(self) -> bool:
        return self.excluded_by is not None

    @property
    def notes_folder(self) -> str:
        """Where its notes really lie, which several stores can share through links."""
        return self.real_folder or self.folder

    @property
    def workspace(self) -> str | None:
        """Its path, or the only one it could have."""
        return self.path or (self.candidates[0] if len(self.candidates) == 1 else None)

    @property
    def sharers(self) -> list[str]:
        """The living folders whose names all lead to this store, if there are several."""
        if self.reason is not Reason.COLLISION or not self.kind.traits.is_default:
            return []
        if not (self.detail or "").endswith(SHARING):
            return []
        folders = [path for path in self.candidates if encode(path) == self.name]
        return folders if len(folders) > 1 else []

    @property
    def serves_another_path(self) -> bool:
        """Whether `resolve` placed it in a folder that its sessions see under another path.

        That is so for a container's store. Sessions outside the container never loaded it.
        """
        if self.evidence != Evidence.DECLARED or not self.kind.traits.is_left_by_a_move:
            return False
        spelling = flatten(self.path or "")[:LONGEST_PLAIN_NAME]
        return self.exists and spelling != flatten(self.name)[:LONGEST_PLAIN_NAME]

    @property
    def label(self) -> str:
        """Its workspace's path, the folders that share it, or else its name, for people to read."""
        if self.kind.traits.is_default and self.workspace:
            return printable(short_path(self.workspace))
        if self.kind.traits.is_placed_by_a_setting and self.workspace:
            return printable(f"{short_path(self.workspace)} ({self.kind})")
        return printable(" and ".join(map(short_path, self.sharers)) or self.name)

    @property
    def notes_went_to(self) -> str | None:
        """The workspace that a relink took its notes to, if it has none that are newer."""
        return self.relinked_to and (self.moved_to or self.relinked_to)

    @property
    def place_now(self) -> str | None:
        """The workspace in which sessions would want the notes that are in it today."""
        return self.moved_to or self.relinked_to or self.workspace

    @property
    def heirs_workspaces(self) -> set[str]:
        """Where a relink took its notes, and where the workspace has moved on to since."""
        if self.relinked_to is None:
            return set()
        return {self.relinked_to, self.moved_to or self.relinked_to}

    @property
    def is_relinked(self) -> bool:
        """Whether a relink has taken its notes elsewhere. `Projects.state_of` says what follows."""
        return self.relinked_to is not None

    @property
    def selector(self) -> str:
        """The argument that names it in a suggested command."""
        # A declared workspace may have a store of its own, which its path would select.
        by_path = self.kind.traits.is_default and self.evidence != Evidence.DECLARED
        path = next(iter(self.sharers), self.workspace)
        return path if by_path and path else self.name

    @property
    def argument(self) -> str:
        """Its `selector`, quoted for a shell."""
        return shell_word(self.selector)

    @property
    def needs_relink(self) -> bool:
        """Whether it has notes of a workspace that moved which are not there, or not only there."""
        if self.reason is Reason.REPLACED and self.kind.traits.is_named_after_workspace:
            return True
        return self.moved_to is not None and self.relinked_to is None

    def is_relinked_to(self, workspace: str) -> bool:
        return self.relinked_to == workspace

    def is_orphaned_for(self, seconds: float, now: float) -> bool:
        if self.status != Status.ORPHANED or self.orphaned_since is None:
            return False
        return max(0, now - self.orphaned_since) >= seconds

    def orphan_age(self, now: float, at_least: str = "at least") -> str:
        """How long it has been an orphan, in words. One that was first seen so may be older."""
        length = duration_words(now - (self.orphaned_since or self.since))
        return f"{at_least} {length}" if self.orphaned_at_first_sight else length

    def as_json(self) -> dict[str, object]:
        fields = self._asdict()
        for private in ("id", "real_folder"):
            del fields[private]
        return fields | {
            "since": iso(self.since),
            "orphaned_since": iso(self.orphaned_since),
            "modified_at": iso(self.modified_at),
        }


_WORD_COLUMNS = [Store._fields.index(name) for name in ("kind", "status", "reason", "evidence")]
_FLAG_COLUMNS = [Store._fields.index(name) for name in ("orphaned_at_first_sight", "pinned")]
_CANDIDATES_COLUMN = Store._fields.index("candidates")


class Span(NamedTuple):
    id: int
    store_id: int
    store: str
    status: str
    reason: str
    evidence: str
    path: str | None
    moved_to: str | None
    orphaned_since: float | None
    since: float
    until: float | None

    def as_json(self) -> dict[str, object]:
        fields = {k: getattr(self, k) for k in ("store", "status", "reason", "path", "moved_to")}
        return fields | {"since": iso(self.since), "until": iso(self.until)}


class Event(NamedTuple):
    id: int
    store_id: int
    store: str
    file: str | None
    event: str
    at: float
    version: str | None
    found_by: str
    old_file: str | None
    digest: str | None
    size: int | None
    mtime_ns: int | None
    on_purpose: bool

    @property
    def written_at(self) -> float:
        """The note's own time, which is never later than the scan that saw it."""
        return self.at if self.mtime_ns is None else min(self.at, self.mtime_ns / 1e9)

    def as_json(self) -> dict[str, object]:
        names = ("store", "file", "event", "version", "found_by", "old_file", "size")
        return {name: getattr(self, name) for name in names} | {"at": iso(self.at)}


class StoredFile(NamedTuple):
    store_id: int
    store: str
    file: str
    size: int
    mtime_ns: int
    is_note: bool
    digest: str | None

    @property
    def modified_at(self) -> float:
        return self.mtime_ns / 1e9

    def as_json(self) -> dict[str, object]:
        fields = {"file": self.file, "size": self.size, "modified_at": iso(self.modified_at)}
        return fields | {"is_note": bool(self.is_note), "kept": self.digest is not None}


class StoredClaim(NamedTuple):
    store_id: int
    store: str
    path: str
    evidence: str
    seen_at: float | None
    mount_point: str | None
    remote: str | None
    root_commit: str | None


class StoredRoot(NamedTuple):
    path: str
    remote: bool
    problem: str | None
