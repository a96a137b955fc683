"""The repository's layout, as docs/between-machines.md describes it. Reading trusts nothing."""

import contextlib
import functools
import json
import re
from typing import Any, NamedTuple

from ..bundles.format import (
    LARGEST_BUNDLE,
    MOST_ENTRIES,
    Packed,
    Refused,
    checked_store,
    fault_in_name,
    record_of,
)
from ..claude.files import LARGEST_KEPT, is_note_name, storable
from ..errors import Failure
from .clone import Clone, TreeEntry

FORMAT, VERSION = "ccmemd-mirror", 1
MARKER = "ccmemd-mirror.json"
BY_HAND = "the repository"  # in place of a machine, for a commit that ccmemd did not make
MOST_PLACES = 8
_KEY = re.compile(r"[\w.-]{1,100}", re.ASCII)
_CONFLICT_ID = re.compile(r"[0-9a-f]{12}")


class Description(NamedTuple):
    """`store.json`."""

    generation: str  # new each time that the store is created in the repository
    places: list[Packed]  # where the project has been, latest last

    def as_json(self) -> dict[str, object]:
        places = list(map(record_of, self.places))
        return {"generation": self.generation, "places": places}


class Authorship(NamedTuple):
    machine: str
    mtime_ns: int


class Conflict(NamedTuple):
    file: str
    kept_from: str  # the machine whose text won
    other_from: str
    at: int


def notes_path(key: str) -> str:
    return f"stores/{key}/notes"


def conflict_path(key: str, conflict_id: str) -> str:
    return f"stores/{key}/conflicts/{conflict_id}.md"


def as_file(document: object) -> bytes:
    return json.dumps(document, indent=1, sort_keys=True).encode() + b"\n"


class Snapshot:
    """The repository at one commit."""

    def __init__(self, clone: Clone, commit: str | None) -> None:
        self.clone, self.commit = clone, commit
        top = clone.tree(f"{commit}^{{tree}}") if commit else {}
        self.has_marker = MARKER in top
        if self.has_marker:
            _check_marker(_document(clone, top[MARKER]))
        folder = top.get("stores")
        stores = clone.tree(folder.id) if folder and folder.is_folder else {}
        if len(stores) > MOST_ENTRIES:
            raise Failure(f"the repository has more than {MOST_ENTRIES:,} stores")
        self.trees = {k: e.id for k, e in stores.items() if e.is_folder and _KEY.fullmatch(k)}
        self.store = functools.cache(lambda key: RemoteStore(self, key))
        self.descends_from = functools.cache(
            lambda earlier: bool(commit and clone.is_ancestor(earlier, commit))
        )


class RemoteStore:
    """One store in a snapshot, which need not have it. Its properties may raise Refused."""

    def __init__(self, snapshot: Snapshot, key: str) -> None:
        self.key, self._clone, self._commit = key, snapshot.clone, snapshot.commit
        self._top = self._clone.tree(snapshot.trees[key]) if key in snapshot.trees else {}

    @functools.cached_property
    def description(self) -> Description | None:
        if "store.json" not in self._top:
            return None
        document = _document(self._clone, self._top["store.json"])
        generation, places = document.get("generation"), document.get("places")
        if not isinstance(generation, str) or not isinstance(places, list) or not places:
            raise Refused("its store.json is damaged")
        try:
            return Description(generation, [checked_store(p, {}) for p in places[-MOST_PLACES:]])
        except UnicodeError:
            raise Refused("its store.json is damaged") from None

    @functools.cached_property
    def contents(self) -> tuple[dict[str, str], dict[str, str]]:
        """Each note's blob, and why each other path is refused. "" is the store's own folder."""
        notes, refused, entries, total = {}, {}, 0, 0
        pending = [("", self._top["notes"])] if "notes" in self._top else []
        while pending:
            path, entry = pending.pop()
            if entry.is_folder:
                inner = self._clone.tree(entry.id)
                entries += len(inner) + path.count("/")  # so that depth counts too
                pending += [(f"{path}/{n}" if path else n or "/", e) for n, e in inner.items()]
            elif not entry.is_file or not path:
                refused[path] = "it is a link or a submodule in the repository"
            elif not is_note_name(path):
                continue
            elif fault := fault_in_name(path):
                refused[path] = fault
            elif (size := self._clone.size(entry.id) or 0) > LARGEST_KEPT:
                refused[path] = f"it is over {LARGEST_KEPT >> 20} MB in the repository"
            else:
                notes[path], total = entry.id, total + size
            if entries > MOST_ENTRIES or total > LARGEST_BUNDLE:
                raise Refused(f"it is over {LARGEST_BUNDLE >> 20} MB or {MOST_ENTRIES:,} files")
        return notes, refused

    @functools.cached_property
    def records(self) -> dict[str, Any]:
        """`notes.json`, unchecked."""
        return _document(self._clone, self._top.get("notes.json"))

    @functools.cached_property
    def conflicts(self) -> dict[str, Conflict]:
        found = {}
        for name, record in _document(self._clone, self._top.get("conflicts.json")).items():
            with contextlib.suppress(TypeError, UnicodeError):
                one = Conflict(**record)
                is_sound = list(map(type, one)) == [str, str, str, int] and 0 <= one.at < 1 << 33
                if is_sound and _CONFLICT_ID.fullmatch(name) and not fault_in_name(one.file):
                    kept_from, other_from = map(machine_name, one[1:3])
                    found[name] = one._replace(kept_from=kept_from, other_from=other_from)
        return found

    def recorded(self, file: str) -> Authorship | None:
        """Who made a note what it is now, or deleted it. None if that was done by hand."""
        record = self.records.get(file)
        if not isinstance(record, dict) or record.get("blob") != self.contents[0].get(file):
            return None
        machine, mtime_ns = record.get("machine"), record.get("mtime_ns")
        if not isinstance(machine, str) or type(mtime_ns) is not int:
            return None
        return Authorship(machine_name(machine), storable(mtime_ns))

    def authorship(self, file: str) -> Authorship:
        if recorded := self.recorded(file):
            return recorded
        seconds = self._clone.changed_at(self._commit or "", f"{notes_path(self.key)}/{file}")
        return Authorship(BY_HAND, storable(seconds * 10**9))


def machine_name(text: str) -> str:
    """Safe in a commit and on a terminal."""
    return re.sub(r"[^\w .@'-]+", "-", text)[:64].strip() or "unnamed"


def _document(clone: Clone, entry: TreeEntry | None) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        content = clone.read(entry.id, 2 * LARGEST_KEPT) if entry and entry.is_file else None
        if isinstance(document := json.loads(content or b"{}"), dict):
            return document
    return {}


def _check_marker(marker: dict[str, Any]) -> None:
    version = marker.get("version")
    if marker.get("format") != FORMAT or type(version) is not int or version < 1:
        raise Failure(f"the repository's {MARKER} is damaged", "Revert the commit that changed it.")
    if version > VERSION:
        raise Failure(
            f"the repository's layout is version {version}, which needs a newer ccmemd",
            "Nothing was exchanged. Upgrade ccmemd on this machine.",
        )
