"""Working out what `forget` will erase, and what it cannot."""

import hashlib
import math
import os
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import entries, notes
from ..claude.files import MEMORY_INDEX
from ..index import backups
from ..index.read.reader import Reader
from ..index.read.rows import Store
from ..locations import index_file
from ..notes.instruction_file import marker
from ..notes.references import decode, encode, lines_naming, without_suffixes
from ..notes.versions import History, exists_after, history_of, lineage_of
from ..text.display import count, named, shell_word, short_path
from .shared_text import MOST_SOUGHT, SHORTEST_TELLING, Giveaways, Place


class Erasure(NamedTuple):
    summary: str
    store: Store
    files: dict[str, float] | None  # each name, and the last event under it; None for all
    digests: set[str]
    texts: set[bytes]  # the notes' bodies, to find them inside other files
    markers: set[bytes]  # what stands above a promoted note, whose text may have been adapted
    gone: set[str]  # the notes that are no longer there, whose names go too
    living: set[tuple[str, str]]
    directory: entries.Directory  # to tell which note a line of MEMORY.md is about
    remarks: list[str]
    warnings: list[str]

    def is_inside(self, content: bytes) -> bool:
        """Also with links that a merge has rewritten."""
        plain = without_suffixes(content)
        return any(text in plain for text in self.texts)

    def covers(self, file: str, event_id: float = math.inf) -> bool:
        return self.files is None or event_id <= self.files.get(file, -1)

    def erases_name(self, folder: str, file: str, event_id: float) -> bool:
        is_own = folder == self.store.folder and self.covers(file, event_id)
        return is_own and file != MEMORY_INDEX and (folder, file) not in self.living

    def erases_path(self, path: str) -> bool:
        return self._inner(path) in self.gone

    def erases_step(self, path: str, digest: str, content: bytes, *, is_versioned: bool) -> bool:
        """The note's own steps, and any other that alone holds its text, as a promotion may."""
        inner = self._inner(path)
        if inner is not None and (self.covers(inner) or inner in self.gone):
            return True
        is_index = os.path.realpath(f"{self.store.folder}/{MEMORY_INDEX}") == path
        if is_index and self.without_lines(content) != content:
            return True
        is_promoted = any(marker in content for marker in self.markers)
        return not is_versioned and (
            digest in self.digests or is_promoted or self.is_inside(content)
        )

    def without_lines(self, index: bytes) -> bytes:
        """A MEMORY.md without its lines for the notes that are gone."""
        text = decode(index)
        for file in sorted(self.gone) if self.files is not None else ():
            text = entries.without_entry(text, file, self.directory)
        return encode(text)

    def _inner(self, path: str) -> str | None:
        folder = f"{self.store.notes_folder}/"
        return path.removeprefix(folder) if path.startswith(folder) else None


def plan_erasure(reader: Reader, store: Store, file: str | None) -> Erasure:
    history = history_of(reader, store)
    if file is None:
        files, subject = None, f"every note of {store.label}"
        events = [event for events in history.values() for event in events]
    else:
        events, subject = lineage_of(history, file), f"{file} in {store.label}"
        files = {e.file or "": float(e.id) for e in events} | {file: math.inf}
    versions = {e.digest: reader.content(e.digest) or b"" for e in events if e.digest}
    parsed = {digest: notes.parse(decode(content)) for digest, content in versions.items()}
    bodies = (note.body.strip() for note in parsed.values())
    texts = {without_suffixes(encode(body)) for body in bodies if len(body) >= SHORTEST_TELLING}
    markers = {marker(event.file).encode() for event in events if event.file}
    living = living_files(reader)
    gone = {name for name in files or history if (store.folder, name) not in living}
    gone.discard(MEMORY_INDEX)
    directory = entries.Directory({*history, *gone}, _folders(store))
    for event in events:
        if event.file and event.digest:
            directory.learn_name(event.file, parsed[event.digest].name)
    erasure = Erasure(
        f"Forget {subject}",
        store,
        files,
        set(versions),
        texts,
        markers,
        gone,
        living,
        directory,
        consequences(len(versions)),
        [],
    )
    if gone:
        erasure.remarks.append(
            f"A note that is gone loses its name too, in the log and in versions of {MEMORY_INDEX}."
        )
    for inner in () if file else reader.team_of(store):
        erasure.warnings.append(
            f"Its team notes are a store of their own:\nccmemd forget {inner.argument}"
        )
    _warn_of_disk(erasure, history)
    if file and file != MEMORY_INDEX:
        _mention_its_line(reader, erasure, history, file)
    _warn_of_others(reader, erasure, Giveaways(versions.values(), gone))
    return erasure


def consequences(versions: int) -> list[str]:
    remarks = [
        f"This erases {count(versions, 'kept version')} from the index, its backups, search "
        "tables and undo data. It cannot be undone, and no file of Claude Code's is touched."
    ]
    if backups.set_aside(index_file()):
        remarks.append("Damaged indexes that were set aside are deleted whole.")
    return remarks


def living_files(reader: Reader) -> set[tuple[str, str]]:
    """The store's folder and the name of each file that the last scan found."""
    return set(reader.rows("SELECT folder, f.path FROM files f JOIN stores s ON s.id = store_id"))


def _folders(store: Store) -> tuple[str, str]:
    return store.folder, store.notes_folder


def _warn_of_disk(erasure: Erasure, history: History) -> None:
    there = [f for f, events in history.items() if erasure.covers(f) and exists_after(events[-1])]
    if there := sorted(f for f in there if os.path.lexists(f"{erasure.store.folder}/{f}")):
        erasure.warnings.append(
            f"{named(there)}: still on disk, and would be kept again by the next scan, as it is "
            "now. If it still holds what must go, edit or delete it, then forget it again."
        )


def _mention_its_line(reader: Reader, erasure: Erasure, history: History, file: str) -> None:
    store = erasure.store
    if file not in erasure.gone:
        if _is_listed(reader, store, history, file):
            erasure.remarks.append(
                f"Its line in {MEMORY_INDEX} stays in that file's versions. To erase those:\n"
                f"ccmemd forget {store.argument} {MEMORY_INDEX}"
            )
        return
    digest = next((f.digest for f in reader.files(store.id) if f.file == MEMORY_INDEX), None)
    if (index := reader.content(digest)) and erasure.without_lines(index) != index:
        erasure.warnings.append(
            f"{MEMORY_INDEX} on disk still has its line, which would be kept again by the next "
            "scan. Take the line out with this, then forget the note again:\n"
            f"ccmemd note remove {shell_word(file)} --store {store.argument}"
        )


def _warn_of_others(reader: Reader, erasure: Erasure, giveaways: Giveaways) -> None:
    looks_inside = len(erasure.texts) <= MOST_SOUGHT
    holders: dict[str | None, dict[str, set[str]]] = {}  # by store and file: the kinds of secret
    places: dict[bytes, Place] = {}
    for argument, file, content in _what_stays(reader, erasure):
        shared, digest = giveaways.inside(content), hashlib.sha256(content).hexdigest()
        is_copy = content and digest in erasure.digests
        if not (shared or is_copy or looks_inside and erasure.is_inside(content)):
            continue
        secrets = [text for text in shared if text in giveaways.secrets]
        kinds = holders.setdefault(argument, {}).setdefault(file, set())
        kinds.update(giveaways.secrets[text] for text in secrets)
        # One line is enough to find this version again.
        for text in secrets or shared[: places.keys().isdisjoint(shared)]:
            start = content.index(text)
            places.setdefault(text, Place(digest, start, start + len(text)))
    for argument, files in sorted(holders.items(), key=lambda holder: holder[0] or ""):
        erasure.warnings.append(_warning(erasure, argument, files))
    if places:
        erasure.warnings.append(
            "To erase every version that holds that text, in all stores and undo data, type it "
            "at `ccmemd forget --text -`, or run this, which points at it:\n"
            f"ccmemd forget --text-at {','.join(map(str, places.values()))}"
        )


def _what_stays(reader: Reader, erasure: Erasure) -> Iterator[tuple[str | None, str, bytes]]:
    """Content as it will be kept afterwards, with its store (None for undo data) and its file."""
    # The tables, not the views: a store under a root that the config leaves out holds text too.
    query = """SELECT store_id, s.name, file, max(e.id), digest FROM file_events e
        JOIN stores s ON s.id = store_id WHERE digest IS NOT NULL GROUP BY store_id, file, digest"""
    arguments = {store.id: store.argument for store in reader.every_store()}
    versioned = set()
    for store_id, name, file, event_id, digest in reader.rows(query):
        is_own = store_id == erasure.store.id
        if not (is_own and erasure.covers(file, event_id)):
            versioned.add(digest)
            content = reader.content(digest) or b""
            if is_own and file == MEMORY_INDEX:
                content = erasure.without_lines(content)
            yield arguments.get(store_id) or shell_word(name), file, content
    query = 'SELECT path, "before" FROM steps UNION SELECT path, "after" FROM steps'
    for path, digest in reader.rows(query):
        kept = None if digest in versioned else reader.content(digest)
        if kept and not erasure.erases_step(path, digest, kept, is_versioned=False):
            yield None, short_path(path), kept


def _warning(erasure: Erasure, argument: str | None, files: dict[str, set[str]]) -> str:
    kinds = sorted(set().union(*files.values()))
    what = f"the same secret ({', '.join(kinds)})" if kinds else "the same text"
    fact = f"holds {what}, so it stays kept for {named(sorted(files))}."
    if argument is None:
        return f"Undo data {fact}"
    where = "Another note" if argument == erasure.store.argument else "Another store"
    if len(files) > 1 and argument == erasure.store.argument:
        return f"{where} {fact}"
    which = f" {shell_word(min(files))}" if len(files) == 1 else ""
    return f"{where} {fact} To erase that too:\nccmemd forget {argument}{which}"


def _is_listed(reader: Reader, store: Store, history: History, file: str) -> bool:
    digests = {event.digest for event in history.get(MEMORY_INDEX, ())}
    note = {file: reader.content(history[file][-1].digest) or b""}
    return any(lines_naming(reader.content(digest) or b"", store, note) for digest in digests)
