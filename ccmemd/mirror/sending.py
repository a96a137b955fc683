"""Putting together the one commit that a run pushes."""

import os
import time

from ..bundles.exporting import described
from ..claude.files import read_regular
from ..index.read import Reader
from ..text.display import count
from . import holds, layout
from .layout import Description, Snapshot
from .state import Changes, other_text_file
from .store_exchange import StoreExchange


class Shipment:
    def __init__(self, snapshot: Snapshot, machine: str) -> None:
        self._machine = machine
        marker = layout.as_file({"format": layout.FORMAT, "version": layout.VERSION})
        self._marker = {} if snapshot.has_marker else {layout.MARKER: marker}
        self._files: dict[str, bytes | None] = {}
        self.notes: dict[str, Changes] = {}  # by key

    def __bool__(self) -> bool:
        return bool(self._files)

    @property
    def files(self) -> dict[str, bytes | None]:
        return self._files | self._marker

    @property
    def message(self) -> str:
        notes = count(sum(map(len, self.notes.values())), "note")
        return f"Change {notes} from {self._machine}\n"

    def add(self, reader: Reader, exchange: StoreExchange, changes: Changes) -> bool:
        """Returns whether the store has anything to send."""
        if not exchange.pairing.is_sent or not (changes or exchange.remote.description):
            return False
        key, size = exchange.key, len(self._files)
        if not self._describe(reader, exchange):
            return False
        records = dict(exchange.remote.records)
        for file, blob in changes.items():
            self._files[f"{layout.notes_path(key)}/{file}"] = exchange.local.texts.get(file)
            mtime_ns = exchange.local.mtimes.get(file, time.time_ns())
            records[file] = {"blob": blob, "machine": self._machine, "mtime_ns": mtime_ns}
        if changes:
            self._files[f"stores/{key}/notes.json"] = layout.as_file(records)
            self.notes[key] = changes
        self._add_conflicts(exchange)
        return len(self._files) > size

    def _describe(self, reader: Reader, exchange: StoreExchange) -> bool:
        """False if the repository lacks the store, and the index cannot yet say whose it is."""
        pairing, known = exchange.pairing, exchange.remote.description
        if known and not pairing.has_moved:
            return True
        if not (stores := reader.stores_in(pairing.folder)):
            return bool(known)
        place = described(reader, stores[0])
        if known and place in known.places:
            pairing.has_moved = False
            return True
        generation, places = known or (os.urandom(8).hex(), [])
        description = Description(generation, [*places, place][-layout.MOST_PLACES :])
        self._files[f"stores/{exchange.key}/store.json"] = layout.as_file(description.as_json())
        pairing.generation = generation
        return True

    def _add_conflicts(self, exchange: StoreExchange) -> None:
        key, pairing, listed = exchange.key, exchange.pairing, dict(exchange.remote.conflicts)
        for name in pairing.settled:
            del listed[name]
            self._files[layout.conflict_path(key, name)] = None
        for name in pairing.unsent:
            conflict, file = pairing.conflicts[name], other_text_file(name)
            if conflict.file not in exchange.held and os.path.exists(file):
                text = read_regular(file)
                if not holds.for_secret(conflict.file, text):
                    listed[name], self._files[layout.conflict_path(key, name)] = conflict, text
        if listed != exchange.remote.conflicts:
            records = {name: conflict._asdict() for name, conflict in listed.items()}
            self._files[f"stores/{key}/conflicts.json"] = (
                layout.as_file(records) if records else None
            )
