"""The bundle format: a zip of notes with a manifest. Reading one trusts nothing in it."""

import json
import os
import re
import stat
import time
import zipfile
import zlib
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple
from urllib.parse import quote

from ..claude.files import LARGEST_KEPT, MEMORY_INDEX, is_note_name, open_regular
from ..disk import atomic
from ..disk.atomic import PRIVATE
from ..errors import Failure
from ..plans.plan import State
from ..text.display import short_path
from ..text.times import iso
from .project_places import ProjectPlace

FORMAT = "ccmemd-bundle"
VERSION = 1
MANIFEST = "manifest.json"
LARGEST_BUNDLE = 100 << 20  # packed or unpacked
MOST_ENTRIES = 50_000
_LONGEST_PATH = 1024
# A zip entry is dated from 1980 to 2100. The manifest has the exact time.
_EARLIEST_IN_ZIP = 315_619_200
_LATEST_IN_ZIP = 4_102_444_800
# A zip's names must be text, and a file's need not be.
_UNFIT_FOR_ZIP = re.compile(r"[%\\\x00-\x1f\udc80-\udcff]")
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)


class Packed(NamedTuple):
    """One store in a bundle."""

    place: ProjectPlace
    notes: dict[str, State]
    # By note, the digests of what it has held, latest first.
    earlier: Mapping[str, list[str]] = MappingProxyType({})

    @property
    def note_count(self) -> int:
        """How many notes it has. As in `note list`, MEMORY.md is not one of them."""
        return len(self.notes.keys() - {MEMORY_INDEX})


class Refused(Exception):
    """Why something from another machine is not accepted."""


def write_bundle(file: str, stores: list[Packed]) -> None:
    """Write a bundle whole or not at all. It fails if the stores are too large for one."""
    entries = {}
    listed = []
    for number, store in enumerate(stores, 1):
        notes = []
        for name, state in store.notes.items():
            spelled = _UNFIT_FOR_ZIP.sub(lambda unfit: quote(os.fsencode(unfit[0])), name)
            entry = f"stores/{number}/{spelled}"
            entries[entry] = state
            past = {"earlier": store.earlier[name]} if store.earlier.get(name) else {}
            notes.append({"file": name, "entry": entry, "mtime_ns": state.mtime_ns} | past)
        listed.append(store.place._asdict() | {"notes": notes})
    head = {"format": FORMAT, "version": VERSION, "exported_at": iso(time.time())}
    manifest = json.dumps(head | {"stores": listed}, indent=1).encode()
    entries = {MANIFEST: State(manifest, time.time_ns(), PRIVATE)} | entries
    size = sum(len(state.content) for state in entries.values())
    if len(entries) > MOST_ENTRIES or size > LARGEST_BUNDLE:
        raise Failure(
            f"a bundle holds at most {LARGEST_BUNDLE >> 20} MB and {MOST_ENTRIES:,} files",
            "Export fewer stores at a time.",
        )
    with atomic.replacing(file) as stream, zipfile.ZipFile(stream, "w") as archive:
        for entry, state in entries.items():
            archive.writestr(_header(entry, state), state.content, zipfile.ZIP_DEFLATED)


def _header(entry: str, state: State) -> zipfile.ZipInfo:
    moment = min(max((state.mtime_ns or 0) // 10**9, _EARLIEST_IN_ZIP), _LATEST_IN_ZIP)
    header = zipfile.ZipInfo(entry, time.localtime(moment)[:6])
    header.external_attr = (stat.S_IFREG | PRIVATE) << 16
    return header


def read_bundle(file: str) -> list[Packed]:
    """The stores of a bundle, all read and checked before anything is planned."""
    with open_regular(file, follow=True) as stream:
        try:
            _demand(os.fstat(stream.fileno()).st_size <= LARGEST_BUNDLE, _too_large())
            with zipfile.ZipFile(stream) as archive:
                return _unpack(archive)
        except Refused as refusal:
            cause = str(refusal)
        except _UNREADABLE as error:
            cause = f"it is damaged, or is not a bundle ({error})"
    raise Failure(f"{short_path(file)} is refused: {cause}", "Nothing was written.")


def _checked_headers(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The entries by name. It raises Refused if any is unsafe to unpack, listed or not."""
    headers = archive.infolist()
    _demand(len(headers) <= MOST_ENTRIES, f"it has more than {MOST_ENTRIES:,} entries")
    _demand(sum(header.file_size for header in headers) <= LARGEST_BUNDLE, _too_large())
    by_name: dict[str, zipfile.ZipInfo] = {}
    for header in headers:
        name = header.filename
        kind = stat.S_IFMT(header.external_attr >> 16)
        is_inside = _stays_inside(name.removesuffix("/").replace("\\", "/"))
        _demand(is_inside, f"{name} would land outside a store")
        _demand(kind in (0, stat.S_IFREG, stat.S_IFDIR), f"{name} is a link or a special file")
        # The other methods unpack all that they are given, whatever size was declared.
        is_plain = header.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        _demand(is_plain and not header.flag_bits & 1, f"{name} is encrypted or oddly compressed")
        _demand(name not in by_name, f"{name} is in it twice")
        by_name[name] = header
    return by_name


def _unpack(archive: zipfile.ZipFile) -> list[Packed]:
    unread = _checked_headers(archive)

    def take(entry: str, limit: int) -> bytes:
        _demand(entry in unread, f"it lacks {entry}")
        header = unread.pop(entry)
        _demand(header.file_size <= limit, f"{entry} is larger than {limit >> 20} MB")
        with archive.open(header) as stream:
            return stream.read(header.file_size + 1)

    manifest = json.loads(take(MANIFEST, 2 * LARGEST_KEPT))
    _demand(_field(manifest, "format", str) == FORMAT, "it was not made by `ccmemd export`")
    version = _field(manifest, "version", int)
    _demand(version == VERSION, f"its format is version {version}, which needs a newer ccmemd")
    stores = []
    for store in _field(manifest, "stores", list):
        notes: dict[str, State] = {}
        earlier = {}
        for note in _field(store, "notes", list):
            file = _field(note, "file", str)
            mtime_ns = _field(note, "mtime_ns", int)
            fault = fault_in_name(file)
            _demand(not fault, fault)
            _demand(file not in notes, f"{file} is in it twice")
            _demand(abs(mtime_ns) < 1 << 63, f"{file} has an impossible time")
            notes[file] = State(take(_field(note, "entry", str), LARGEST_KEPT), mtime_ns, PRIVATE)
            earlier[file] = list(map(str, _field(note, "earlier", list, optional=True) or ()))
        _demand_no_note_is_a_folder(notes)
        stores.append(Packed(checked_place(store), notes, earlier))
    return stores


def fault_in_name(file: str) -> str:
    """Why a note from another machine cannot have this path in a store. Empty if it can."""
    if len(file) > _LONGEST_PATH:
        return "a note's name is too long"
    if not _stays_inside(file):
        return f"{file} would land outside a store"
    return "" if is_note_name(file) else f"{file} is not a note"


def checked_place(record: Any) -> ProjectPlace:
    """The place that a record in JSON describes. It raises Refused if the record is not sound."""
    place = ProjectPlace(
        name=_field(record, "name", str),
        kind=_field(record, "kind", str),
        path=_field(record, "path", str, optional=True),
        below_home=_field(record, "below_home", str, optional=True),
        remote=_field(record, "remote", str, optional=True),
        root_commit=_field(record, "root_commit", str, optional=True),
        agent=_field(record, "agent", str, optional=True),
        has_git=bool(_field(record, "has_git", bool, optional=True)),
        root=_field(record, "root", str, optional=True),
        only_root=bool(_field(record, "only_root", bool, optional=True)),
    )
    if place.below_home is not None and place.below_home != ".":
        _demand(_stays_inside(place.below_home), f"{place.below_home} is not below a home folder")
    if place.agent is not None:
        is_name = _stays_inside(place.agent) and "/" not in place.agent
        _demand(is_name, f"the agent {place.agent} would land outside a store")
    return place


def _demand_no_note_is_a_folder(notes: Mapping[str, State]) -> None:
    for file in notes:
        folder = os.path.dirname(file)
        while folder:
            _demand(folder not in notes, f"{folder} is both a note and a folder")
            folder = os.path.dirname(folder)


def _field(record: Any, name: str, kind: type, *, optional: bool = False) -> Any:
    """A field of a JSON object. It raises Refused unless the value has exactly this type."""
    value = record.get(name) if isinstance(record, dict) else None
    is_valid = type(value) is kind and not (kind is str and b"\0" in os.fsencode(str(value)))
    _demand(is_valid or (optional and value is None), f"its manifest has no valid `{name}`")
    return value


def _stays_inside(path: str) -> bool:
    return all(part not in ("", ".", "..") for part in path.split("/"))


def _too_large() -> str:
    return f"it is larger than {LARGEST_BUNDLE >> 20} MB, the limit for a bundle"


def _demand(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)
