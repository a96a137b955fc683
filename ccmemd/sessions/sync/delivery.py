"""Storing a packet exactly once: intent, store, query, and only then the manifest."""

import time
from typing import NamedTuple

from .. import fields
from ..manifest import ImportStatus, Manifest
from ..model import Record
from . import intents
from .clusters import Cluster
from .intents import Intent
from .packets import Packet
from .titan import Titan, TitanRefused, TitanSilent

_MOST_USED_IDS = 20  # event ids to try in one run; the next run continues after them
_PAUSES = (0.5, 1.5)  # for a memory that is accepted a moment before it can be found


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
        self._pending = intents.pending()
        self.receipts: list[Receipt] = []

    def record_interrupted(self) -> None:
        """Record what an earlier run stored, but was killed before recording.

        This comes before clustering, which may group those sessions differently by now.
        """
        for intent in self._pending.values():
            if not self._unrecorded(intent):
                intents.drop(intent)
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
                intents.save(intent := Intent(packet, attempt, lines))
                answer = self._titan.store(packet, attempt)
                ingest = fields.table(answer.get("ingest"))
                is_used = "duplicate" in (
                    answer.get("memory_status"),
                    answer.get("status"),
                    ingest.get("status"),
                )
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
        intents.drop(intent)
        self.receipts.append(Receipt(intent.packet, lines, memories))

    def _unrecorded(self, intent: Intent) -> list[Record]:
        is_imported = self._manifest.has_imported
        return [
            one for one in intent.lines if not is_imported(one["source_agent"], one["session_id"])
        ]
