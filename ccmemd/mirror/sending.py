"""Putting together the one commit that a run pushes."""

import os
import time

from ..bundles.project_places import Identify, place_of
from ..claude.files import read_regular
from ..index.read import Reader
from ..text.display import count
from . import holds, layout
from .layout import Description, Mark, Snapshot
from .state import Changes, other_text_file
from .store_exchange import StoreExchange


class OutgoingCommit:
    """The files that a commit changes. It is false while there are none."""

    def __init__(self, snapshot: Snapshot, machine: str, identify: Identify) -> None:
        self._identify = identify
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
        changed = sum(map(len, self.notes.values()))
        what = f"Change {count(changed, 'note')}" if changed else "Update the projects' records"
        return f"{what} from {self._machine}\n"

    def add(self, reader: Reader, exchange: StoreExchange, changes: Changes) -> bool:
        """Add what a store has to send, and return whether there was anything."""
        if not exchange.pairing.is_sent or not (changes or exchange.remote.description):
            return False
        key = exchange.key
        size = len(self._files)
        if not self._add_place(reader, exchange):
            return False
        records = dict(exchange.remote.records)
        for file, blob in changes.items():
            self._files[f"{layout.notes_path(key)}/{file}"] = exchange.local.texts.get(file)
            mtime_ns = exchange.local.mtimes.get(file, time.time_ns())
            records[file] = {"blob": blob, "machine": self._machine, "mtime_ns": mtime_ns}
            if not exchange.pairing.has_sent_all:
                records[file][Mark.FIRST] = True
        for file in _removed_by_a_command(reader, exchange.pairing.folder, changes):
            records[file][Mark.RETIRED] = True
        if changes:
            self._files[f"stores/{key}/notes.json"] = layout.as_file(records)
            self.notes[key] = changes
        self._add_conflicts(exchange)
        return len(self._files) > size

    def describe(self, key: str, description: Description) -> None:
        """Replace a project's `store.json`."""
        self._files[f"stores/{key}/store.json"] = layout.as_file(description.as_json())

    def remove(self, key: str) -> None:
        """Remove a project's whole folder from the repository."""
        self._files[f"stores/{key}"] = None

    def _add_place(self, reader: Reader, exchange: StoreExchange) -> bool:
        """Describe the project where needed, and return whether the repository will know it."""
        pairing = exchange.pairing
        known = exchange.remote.description
        if known and not pairing.is_place_new:
            return True
        stores = reader.stores_in(pairing.folder)
        if not stores:
            return bool(known)
        place = place_of(reader, stores[0], self._identify)
        description = (known or Description(os.urandom(8).hex(), [])).with_places([place])
        if description == known:
            pairing.is_place_new = False
        else:
            self.describe(exchange.key, description)
            pairing.generation = description.generation
        return True

    def _add_conflicts(self, exchange: StoreExchange) -> None:
        """Add the texts that lost conflicts here, and remove those of settled conflicts."""
        key = exchange.key
        pairing = exchange.pairing
        listed = dict(exchange.remote.conflicts)
        for name in pairing.settled:
            del listed[name]
            self._files[layout.conflict_path(key, name)] = None
        for name in pairing.unsent:
            conflict = pairing.conflicts[name]
            file = other_text_file(name)
            if conflict.file not in exchange.held and os.path.exists(file):
                text = read_regular(file)
                if not holds.for_secret(conflict.file, text):
                    listed[name] = conflict
                    self._files[layout.conflict_path(key, name)] = text
        if listed != exchange.remote.conflicts:
            records = {name: conflict._asdict() for name, conflict in listed.items()}
            self._files[f"stores/{key}/conflicts.json"] = (
                layout.as_file(records) if records else None
            )


def _removed_by_a_command(reader: Reader, folder: str, changes: Changes) -> list[str]:
    """The deleted notes that a command of ccmemd's removed here."""
    deleted = [file for file, blob in changes.items() if not blob]
    stores = reader.stores_in(folder) if deleted else []
    if not stores:
        return []
    retired = []
    for file in deleted:
        last = reader.last_event(stores[0].id, file)
        if last and last.event == "deleted" and last.on_purpose:
            retired.append(file)
    return retired
