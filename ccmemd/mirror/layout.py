"""The repository's layout, as docs/reference/mirror.md describes it. Reading trusts nothing."""

import contextlib
import functools
import itertools
import json
import os
import re
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from ..bundles.format import LARGEST_BUNDLE, MOST_ENTRIES, Refused, checked_place, fault_in_name
from ..bundles.project_places import ProjectPlace
from ..claude.files import LARGEST_KEPT, is_note_name, storable
from ..disk.digests import digest_of
from ..errors import Failure
from .clone import Clone, TreeEntry

FORMAT = "ccmemd-mirror"
VERSION = 1
MARKER = "ccmemd-mirror.json"
BY_HAND = "the repository"  # in place of a machine, for a commit that ccmemd did not make
MOST_PLACES = 8
_USUAL_ROOT = "~/.claude"
_KEY = re.compile(r"[\w.-]{1,100}", re.ASCII)
_CONFLICT_ID = re.compile(r"[0-9a-f]{12}")


class Description(NamedTuple):
    """What `store.json` says of a project."""

    generation: str  # new each time that the store is created in the repository
    places: list[ProjectPlace]  # where the project has been, latest last

    def with_places(self, added: Iterable[ProjectPlace]) -> "Description":
        """The description with more places, and without those that they bring up to date."""
        places = self.places
        for new in added:
            if not any(_says_all_of(old, new) for old in places):
                places = [*(old for old in places if not _says_all_of(new, old)), new]
        return Description(self.generation, places[-MOST_PLACES:])

    def as_json(self) -> dict[str, object]:
        return {"generation": self.generation, "places": [one._asdict() for one in self.places]}


class Mark(StrEnum):
    """What `notes.json` can say of a change, beside who made it and when."""

    FIRST = "first"  # its machine sent it with its first exchange of the project
    RETIRED = "retired"  # the user removed the note with a command of ccmemd's


class Contents(NamedTuple):
    """The notes of a store, here or in the repository."""

    blobs: dict[str, str]  # git's id of each note's content, by its path in the store
    unusable: dict[str, str]  # why each other path cannot be used; "" is the store's own folder


class Authorship(NamedTuple):
    machine: str
    mtime_ns: int


class Conflict(NamedTuple):
    file: str
    kept_from: str  # the machine whose text won
    other_from: str
    at: int


def new_key(place: ProjectPlace, in_use: Collection[str]) -> str:
    """A readable name for a project's folder, the same on two machines that add it at once."""
    known_by = place.remote or place.below_home or place.path or place.name
    words = [os.path.basename(known_by)] if place.path or not place.agent else []
    if place.agent:
        words += ["agent", place.agent]
    slug = re.sub(r"[^a-z0-9]+", "-", "-".join(words).lower()).strip("-")[:40] or "project"
    marks = [known_by, place.kind if place.agent else ""]
    if place.root and not place.only_root and place.root != _USUAL_ROOT:
        marks.append(place.root)
    first = f"{slug}-{digest_of(ascii(tuple(marks)).encode())[:8]}"
    numbered = (f"{first}-{number}" for number in itertools.count(2))
    return next(key for key in itertools.chain([first], numbered) if key not in in_use)


def notes_path(key: str) -> str:
    return f"stores/{key}/notes"


def conflict_path(key: str, conflict_id: str) -> str:
    return f"stores/{key}/conflicts/{conflict_id}.md"


def as_file(document: object) -> bytes:
    return json.dumps(document, indent=1, sort_keys=True).encode() + b"\n"


class Snapshot:
    """The repository at one commit. `trees` has git's id of each project's folder, by key."""

    def __init__(self, clone: Clone, commit: str | None) -> None:
        self.clone = clone
        self.commit = commit
        top = clone.tree(f"{commit}^{{tree}}") if commit else {}
        self.has_marker = MARKER in top
        if self.has_marker:
            _check_marker(_document(clone, top[MARKER]))
        folder = top.get("stores")
        stores = clone.tree(folder.id) if folder and folder.is_folder else {}
        if len(stores) > MOST_ENTRIES:
            raise Failure(f"the repository has more than {MOST_ENTRIES:,} stores")
        self.trees = {
            key: entry.id
            for key, entry in stores.items()
            if entry.is_folder and _KEY.fullmatch(key)
        }
        self.store = functools.cache(lambda key: RemoteStore(self, key))
        self.descends_from = functools.cache(
            lambda earlier: bool(commit and clone.is_ancestor(earlier, commit))
        )

    def places(self, key: str) -> list[ProjectPlace]:
        """Where a project has been. None is known if its description is missing or damaged."""
        try:
            description = self.store(key).description
        except Refused:
            return []
        return description.places if description else []


class RemoteStore:
    """One store in a snapshot, which need not have it. Its properties may raise Refused."""

    def __init__(self, snapshot: Snapshot, key: str) -> None:
        self.key = key
        self._clone = snapshot.clone
        self._commit = snapshot.commit
        self._top = self._clone.tree(snapshot.trees[key]) if key in snapshot.trees else {}

    @functools.cached_property
    def description(self) -> Description | None:
        if "store.json" not in self._top:
            return None
        document = _document(self._clone, self._top["store.json"])
        generation = document.get("generation")
        places = document.get("places")
        if not isinstance(generation, str) or not isinstance(places, list) or not places:
            raise Refused("its store.json is damaged")
        try:
            return Description(generation, [checked_place(p) for p in places[-MOST_PLACES:]])
        except UnicodeError:
            raise Refused("its store.json is damaged") from None

    @functools.cached_property
    def contents(self) -> Contents:
        notes = {}
        refused = {}
        entries = 0
        total = 0
        pending = [("", self._top["notes"])] if "notes" in self._top else []
        while pending:
            path, entry = pending.pop()
            if entry.is_folder:
                inner = self._clone.tree(entry.id)
                entries += len(inner) + path.count("/")  # so that depth counts too
                for name, child in inner.items():
                    # An entry without a name must not pass for the store's own folder.
                    pending.append((f"{path}/{name}" if path else name or "/", child))
            elif not entry.is_file or not path:
                refused[path] = "it is a link or a submodule in the repository"
            elif is_note_name(path):
                size = self._clone.size(entry.id) or 0
                if fault_in_name(path):
                    refused[path] = fault_in_name(path)
                elif size > LARGEST_KEPT:
                    refused[path] = f"it is over {LARGEST_KEPT >> 20} MB in the repository"
                else:
                    notes[path] = entry.id
                    total += size
            if entries > MOST_ENTRIES or total > LARGEST_BUNDLE:
                raise Refused(f"it is over {LARGEST_BUNDLE >> 20} MB or {MOST_ENTRIES:,} files")
        return Contents(notes, refused)

    @functools.cached_property
    def records(self) -> dict[str, Any]:
        """What `notes.json` holds, unchecked."""
        return _document(self._clone, self._top.get("notes.json"))

    @functools.cached_property
    def conflicts(self) -> dict[str, Conflict]:
        """The sound records of `conflicts.json`, by id."""
        found = {}
        for name, record in _document(self._clone, self._top.get("conflicts.json")).items():
            with contextlib.suppress(TypeError, UnicodeError):
                one = Conflict(**record)
                is_sound = list(map(type, one)) == [str, str, str, int] and 0 <= one.at < 1 << 33
                if is_sound and _CONFLICT_ID.fullmatch(name) and not fault_in_name(one.file):
                    found[name] = one._replace(
                        kept_from=machine_name(one.kept_from),
                        other_from=machine_name(one.other_from),
                    )
        return found

    def recorded(self, file: str) -> Authorship | None:
        """Who made a note what it is now, or deleted it. None if that was done by hand."""
        record = self.records.get(file)
        if not isinstance(record, dict) or record.get("blob") != self.contents.blobs.get(file):
            return None
        machine = record.get("machine")
        mtime_ns = record.get("mtime_ns")
        if not isinstance(machine, str) or type(mtime_ns) is not int:
            return None
        return Authorship(machine_name(machine), storable(mtime_ns))

    def is_marked(self, file: str, mark: Mark) -> bool:
        """Whether the record of a note's last change has a mark."""
        return bool(self.recorded(file)) and self.records[file].get(mark) is True

    def authorship(self, file: str) -> Authorship:
        """Who last changed a note and when, from its record or else from git's log."""
        recorded = self.recorded(file)
        if recorded:
            return recorded
        seconds = self._clone.changed_at(self._commit or "", f"{notes_path(self.key)}/{file}")
        return Authorship(BY_HAND, storable(seconds * 10**9))


def machine_name(text: str) -> str:
    """A machine's name, made safe for a commit and for a terminal."""
    return re.sub(r"[^\w .@'-]+", "-", text)[:64].strip() or "unnamed"


def _says_all_of(one: ProjectPlace, other: ProjectPlace) -> bool:
    """Whether a place has every fact of another. The number of a machine's roots is none."""
    facts = other._asdict()
    del facts["only_root"]
    return all(getattr(one, name) == fact for name, fact in facts.items() if fact)


def _document(clone: Clone, entry: TreeEntry | None) -> dict[str, Any]:
    """The JSON object in a file. It is empty if the file is missing or holds anything else."""
    with contextlib.suppress(ValueError, RecursionError):
        content = clone.read(entry.id, 2 * LARGEST_KEPT) if entry and entry.is_file else None
        document = json.loads(content or b"{}")
        if isinstance(document, dict):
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
