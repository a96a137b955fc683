"""What a sync did, or in a dry run would do."""

from collections import Counter
from dataclasses import dataclass, field

from ..listing import SourceQuality
from ..manifest import manifest_file
from ..model import Record
from .clusters import Cluster
from .delivery import Receipt
from .packets import Packet
from .triage import Triage


@dataclass
class SyncReport:
    dry_run: bool
    sources: list[SourceQuality]
    triage: Triage
    unknown_cwd: int  # sessions left out
    problems: list[str]
    distill_command: tuple[str, ...]
    packets: list[tuple[Cluster, Packet]] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)

    @property
    def redactions(self) -> Counter[str]:
        return sum((item.redactions for item in self.triage.kept), Counter())

    @property
    def imported(self) -> list[Record]:
        return [line for receipt in self.receipts if not receipt.error for line in receipt.lines]

    @property
    def failed(self) -> list[Record]:
        return [line for receipt in self.receipts if receipt.error for line in receipt.lines]

    def as_json(self) -> dict[str, object]:
        return {
            "dry_run": self.dry_run,
            "sources": [source.as_json() for source in self.sources],
            "distill_command": self.distill_command or None,
            "clusters": [
                {
                    "session_id": packet.session_id,
                    "project": cluster[0].project,
                    "members": [item.id for item in cluster],
                    "goal": packet.goal,
                    "thoughts": packet.thoughts,
                    "outcome": packet.outcome,
                }
                for cluster, packet in self.packets
            ],
            "imported": self.imported,
            "failed": self.failed,
            "skipped": [s.item.manifest_line(s.status, s.reason) for s in self.triage.skipped],
            "already_imported": self.triage.already_imported,
            "unknown_cwd": self.unknown_cwd,
            "redactions": dict(self.redactions),
            "retrieved": {r.packet.session_id: r.memories for r in self.receipts if r.memories},
            "problems": self.problems,
            "manifest": manifest_file(),
        }
