"""Working out what `forget` will erase, and what it cannot."""

import os
from typing import NamedTuple

from ..claude import notes
from ..claude.files import MEMORY_INDEX
from ..index import backups
from ..index.reader import Reader
from ..index.records import Store
from ..locations import index_file
from ..tidy.agents_file import marker
from ..words import count, shell_word
from .merge import named
from .references import decode, encode, lines_naming, without_suffixes
from .versions import History, exists_after, find_note, history_of, lineage_of

_SHORTEST_TELLING = 16  # bytes; a shorter text turns up in other notes by chance
_MOST_TEXTS = 200  # searched for inside other stores' notes; past that, only equal files are found


class Erasure(NamedTuple):
    summary: str
    store: Store
    files: dict[str, float] | None  # each name, and the last event under it; None for all
    digests: set[str]
    texts: set[bytes]  # the notes' bodies, to find them inside other files
    markers: set[bytes]  # what stands above a promoted note, whose text may have been adapted
    remarks: list[str]
    warnings: list[str]

    def is_inside(self, content: bytes) -> bool:
        """Also with links that a merge has rewritten."""
        plain = without_suffixes(content)
        return any(text in plain for text in self.texts)

    def covers(self, file: str, event_id: float = float("inf")) -> bool:
        return self.files is None or event_id <= self.files.get(file, -1)


def plan_erasure(reader: Reader, store: Store, wanted: str | None) -> Erasure:
    history = history_of(reader, store)
    if wanted is None:
        file, files, subject = None, None, f"every note of {store.label}"
        events = [event for events in history.values() for event in events]
    else:
        file = find_note(store, history, wanted)
        events, subject = lineage_of(history, file), f"{file} in {store.label}"
        files = {e.file or "": float(e.id) for e in events} | {file: float("inf")}
    digests = {event.digest for event in events if event.digest}
    bodies = (notes.parse(decode(reader.content(d) or b"")).body.strip() for d in digests)
    texts = {without_suffixes(encode(body)) for body in bodies if len(body) >= _SHORTEST_TELLING}
    markers = {marker(event.file).encode() for event in events if event.file}
    erasure = Erasure(f"Forget {subject}", store, files, digests, texts, markers, [], [])
    erasure.remarks.append(
        f"This erases {count(len(digests), 'kept version')} from the index, its backups, search "
        "tables and undo data. It cannot be undone, and no file of Claude Code's is touched."
    )
    if backups.set_aside(index_file()):
        erasure.remarks.append("Damaged indexes that were set aside are deleted whole.")
    for inner in () if file else reader.stores("folder = ?", f"{store.folder}/team"):
        erasure.warnings.append(
            f"Its team notes are a store of their own:\nccmemd forget {inner.argument}"
        )
    _warn_of_disk(erasure, history)
    _warn_of_others(reader, erasure)
    if file not in (None, MEMORY_INDEX) and _is_listed(reader, store, history, file or ""):
        erasure.remarks.append(
            f"Its line in {MEMORY_INDEX} stays in that file's versions. To erase those:\n"
            f"ccmemd forget {store.argument} {MEMORY_INDEX}"
        )
    return erasure


def _warn_of_disk(erasure: Erasure, history: History) -> None:
    there = [f for f, events in history.items() if erasure.covers(f) and exists_after(events[-1])]
    if there := sorted(f for f in there if os.path.lexists(f"{erasure.store.folder}/{f}")):
        erasure.warnings.append(
            f"{named(there)}: still on disk, and would be kept again by the next scan, as it is "
            "now. If it still holds what must go, edit or delete it, then forget it again."
        )


def _warn_of_others(reader: Reader, erasure: Erasure) -> None:
    # The tables, not the views: a store under a root that the config leaves out holds text too.
    query = """SELECT e.store_id, s.name, e.file, e.id, e.digest FROM file_events e
        JOIN stores s ON s.id = e.store_id WHERE e.digest IS NOT NULL"""
    stores = {store.id: store for store in reader.every_store()}
    looks_inside = 0 < len(erasure.texts) <= _MOST_TEXTS
    holders: dict[str, set[str]] = {}
    verdicts = dict.fromkeys(erasure.digests, True)
    for store_id, name, file, event_id, digest in reader.rows(query):
        if store_id == erasure.store.id and erasure.covers(file, event_id):
            continue
        if digest not in verdicts:
            verdicts[digest] = looks_inside and erasure.is_inside(reader.content(digest) or b"")
        if verdicts[digest]:
            argument = stores[store_id].argument if store_id in stores else shell_word(name)
            holders.setdefault(argument, set()).add(file)
    for argument, files in sorted(holders.items()):
        where = "Another note" if argument == erasure.store.argument else "Another store"
        which = f" {shell_word(min(files))}" if len(files) == 1 else ""
        erasure.warnings.append(
            f"{where} holds the same text, so it stays kept for {named(sorted(files))}. "
            f"To erase that too:\nccmemd forget {argument}{which}"
        )


def _is_listed(reader: Reader, store: Store, history: History, file: str) -> bool:
    digests = {event.digest for event in history.get(MEMORY_INDEX, ())}
    note = {file: reader.content(history[file][-1].digest) or b""}
    return any(lines_naming(reader.content(digest) or b"", store, note) for digest in digests)
