"""Storing a packet exactly once: intent, store, query, and only then the manifest."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from .. import locations
from ..claude import fields, files, jsonl
from ..claude.jsonl import Record
from ..disk import atomic, locks
from ..errors import Failure
from .manifest import ImportStatus, Manifest
from .packets import Cluster, Packet
from .titan import Titan, TitanRefused, TitanSilent

_MOST_USED_IDS = 20  # event ids to try in one run; the next run continues after them
_PAUSES = (0.5, 1.5)  # for a memory that is accepted a moment before it can be found


class Intent(NamedTuple):
    """A packet that was sent and not yet confirmed, kept so that a later run can ask about it."""

    packet: Packet
    attempt: int
    lines: list[Record]  # for the manifest, once the packet can be retrieved


class Receipt(NamedTuple):
    packet: Packet
    lines: list[Record]
    memories: list[str]  # as retrieved; none if it failed
    error: str = ""


def _has_stored(ingest: Record) -> bool:
    return ingest.get("stored_memories") not in (None, 0, [], ingest.get("fallback_memories"))


class PacketSender:
    def __init__(self, titan: Titan, manifest: Manifest) -> None:
        self._titan = titan
        self._manifest = manifest
        self._pending = _pending_intents()
        self.receipts: list[Receipt] = []

    def record_interrupted(self) -> None:
        """Record what an earlier run stored, but was killed before recording.

        This comes before clustering, which may group those sessions differently by now.
        """
        for intent in self._pending.values():
            if not self._unrecorded(intent):
                os.unlink(_file(intent))
                continue
            try:
                memories = self._titan.memories(intent.packet)
            except TitanRefused as error:
                cause = f"Titan cannot say whether an earlier store arrived: {error}"
                raise TitanSilent(cause, "Nothing was sent. Try `titan doctor`.") from None
            if memories:
                self._record(intent, memories)

    def send(self, cluster: Cluster, packet: Packet) -> None:
        status = ImportStatus.CLUSTER if len(cluster) > 1 else ImportStatus.SINGLE
        lines = [item.manifest_line(status, cluster=packet.session_id) for item in cluster]
        first = self._pending[packet.key].attempt if packet.key in self._pending else 1
        try:
            for attempt in range(first, first + _MOST_USED_IDS):
                _save(intent := Intent(packet, attempt, lines))
                answer = self._titan.store(packet, attempt)
                ingest = fields.table(answer.get("ingest"))
                words = answer.get("memory_status"), answer.get("status"), ingest.get("status")
                is_used = "duplicate" in words
                is_empty = not is_used and not _has_stored(ingest)
                is_awaited = not is_empty and (attempt == first or not is_used)
                if memories := self._retrieve(packet, _PAUSES if is_awaited else ()):
                    return self._record(intent, memories)
                if is_empty and ingest.get("queued_retries"):
                    raise TitanRefused("Titan's model failed; check its key and that it is running")
                if is_empty:
                    raise TitanRefused("Titan accepted the packet but made no memory of it")
                if not is_used:
                    raise TitanRefused("Titan stored the packet but returns nothing of it")
            raise TitanRefused("Titan has seen every event id that was tried")
        except (TitanRefused, TitanSilent) as error:
            # The intent stays: Titan retries failed packets by itself.
            failed = [line | {"status": ImportStatus.FAILED, "notes": str(error)} for line in lines]
            self._manifest.append(failed)
            self.receipts.append(Receipt(packet, failed, [], str(error)))
            if isinstance(error, TitanSilent):
                raise

    def _retrieve(self, packet: Packet, pauses: tuple[float, ...]) -> list[str]:
        for pause in (0, *pauses):
            time.sleep(pause)
            if memories := self._titan.memories(packet):
                return memories
        return []

    def _record(self, intent: Intent, memories: list[str]) -> None:
        lines = [
            line | {"notes": f"retrieved: {len(memories)}"} for line in self._unrecorded(intent)
        ]
        self._manifest.append(lines)
        os.unlink(_file(intent))
        self.receipts.append(Receipt(intent.packet, lines, memories))

    def _unrecorded(self, intent: Intent) -> list[Record]:
        is_imported = self._manifest.has_imported
        return [
            one for one in intent.lines if not is_imported(one["source_agent"], one["session_id"])
        ]


def _folder() -> str:
    return os.path.join(locations.data_folder(), "sync")


@contextlib.contextmanager
def only_sync() -> Iterator[None]:
    locations.make_data_folder()
    with locks.held(os.path.join(locations.make_private(_folder()), "lock"), wait=False) as is_ours:
        if not is_ours:
            raise Failure("another sync is running", "Wait for it to finish.")
        yield


def _pending_intents() -> dict[str, Intent]:
    """By packet key. A damaged one is passed over: its event id still guards against a repeat."""
    found = {}
    for name in sorted(os.listdir(_folder())):
        if name.endswith(".json"):
            saved = jsonl.parse(files.read_regular(os.path.join(_folder(), name)))
            with contextlib.suppress(KeyError, TypeError):
                packet = Packet(*saved["packet"])
                found[packet.key] = Intent(packet, saved["attempt"], saved["lines"])
    return found


def _save(intent: Intent) -> None:
    """Only what is needed to ask for the packet again: its findings are not kept."""
    saved = intent._replace(packet=intent.packet._replace(thoughts="", outcome=""))
    atomic.write(_file(intent), json.dumps(saved._asdict()).encode())


def _file(intent: Intent) -> str:
    return os.path.join(_folder(), f"{intent.packet.key}.json")
