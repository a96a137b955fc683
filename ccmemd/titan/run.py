"""One sync, from choosing sessions and notes to its report."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from .. import config as configuration
from ..claude.jsonl import Record
from ..errors import Failure
from ..refresh import opening
from ..search.searched_notes import every_note
from ..sessions import catalog
from ..sessions.catalog import LoggedSession
from ..sessions.listing import SourceQuality, qualities
from ..sessions.scope import Scope
from ..text.display import count
from ..text.progress import progress
from . import titan
from .delivery import PacketSender, Receipt, only_sync
from .items import NOTE
from .manifest import Manifest, manifest_file
from .packets import Cluster, Packet, batches_of, clusters_of, packet_of
from .triage import Triage

DEFAULT_PER_AGENT = 20


class SyncRequest(NamedTuple):
    scope: Scope  # `here` is the folder to sync, unless `everything` is wanted
    everything: bool = False
    include_unknown: bool = False
    dry_run: bool = False


class SyncAmount(NamedTuple):
    sessions: int
    notes: int
    clusters: int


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

    @property
    def amount(self) -> SyncAmount:
        """What was imported, or in a dry run what would be."""
        if self.dry_run:
            schemas = [item.schema for cluster, _ in self.packets for item in cluster]
            clusters = len(self.packets)
        else:
            schemas = [line["schema_family"] for line in self.imported]
            clusters = sum(not receipt.error for receipt in self.receipts)
        notes = schemas.count(NOTE)
        return SyncAmount(len(schemas) - notes, notes, clusters)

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


class SyncDialogue:
    """What is shown and asked between the steps. This one shows nothing and agrees to the plan."""

    def wants_unplaced(self, unplaced: list[LoggedSession]) -> bool:
        return False

    def show_plan(self, scope: Scope, sessions: int, report: SyncReport) -> None: ...

    def show_packets(self, packets: list[Packet], heading: str = "") -> None: ...

    def show_report(self, report: SyncReport) -> None: ...

    def agree(self, question: str) -> None:
        """Raises a Failure to refuse."""


def sync(request: SyncRequest, dialogue: SyncDialogue) -> SyncReport:
    if request.dry_run:
        report = _plan(request, Manifest(), dialogue)
        report.packets = _packets(report.triage, clusters_of(report.triage.kept))
        dialogue.show_packets([packet for _, packet in report.packets])
        dialogue.show_report(report)
        return report
    # Titan comes first: without it, nothing is read, asked or handed to a model.
    with titan.connect(configuration.load().sync_titan_command) as server, only_sync():
        sender = PacketSender(server, manifest := Manifest())
        sender.record_interrupted()
        report = _plan(request, manifest, dialogue)
        report.receipts = sender.receipts
        try:
            _import(request, dialogue, sender, report)
            manifest.append(report.triage.unrecorded_skips())
        except BaseException:
            if report.receipts:
                dialogue.show_report(report)
            raise
    dialogue.show_report(report)
    return report


def _plan(request: SyncRequest, manifest: Manifest, dialogue: SyncDialogue) -> SyncReport:
    """A dry run takes the same steps as a real one, on a copy of the index."""
    scope, command = request.scope, configuration.load().sync_distill_command
    if not request.everything and scope.last is None and scope.since is None:
        scope = scope._replace(last_per_agent=DEFAULT_PER_AGENT)
    triage = Triage(manifest, () if request.dry_run else command)
    if not request.dry_run:
        opening.recover()
    with opening.scanned_copy() if request.dry_run else opening.open_index(cached=True) as reader:
        every = catalog.load(reader, keep=not request.dry_run)
        chosen, unplaced, notes = scope.select(every.found, every_note(reader), reader)
        unplaced = [found for found in unplaced if not manifest.is_synced(*found.session.key)]
        if unplaced and (request.include_unknown or dialogue.wants_unplaced(unplaced)):
            chosen, unplaced = [*chosen, *unplaced], []
        triage.sort(chosen, notes)
    problems = [*every.problems, *triage.problems]
    sources = qualities(every, scope)
    report = SyncReport(request.dry_run, sources, triage, len(unplaced), problems, command)
    dialogue.show_plan(scope, len(chosen), report)
    return report


def _import(
    request: SyncRequest, dialogue: SyncDialogue, sender: PacketSender, report: SyncReport
) -> None:
    triage = report.triage
    if report.distill_command and (handed := sum(not item.is_note for item in triage.kept)):
        dialogue.agree(f"Hand {count(handed, 'redacted session')} to that command?")
    every = clusters_of(triage.kept)
    batches = list(batches_of(every)) if request.everything else [every]
    for number, batch in enumerate(batches, 1):
        packets = _packets(triage, batch)
        heading = f"Batch {number} of {len(batches)}" if len(batches) > 1 else ""
        dialogue.show_packets([packet for _, packet in packets], heading)
        try:
            if packets:
                dialogue.agree(f"Store {count(len(packets), 'packet')} in Titan?")
        except Failure:
            if report.packets:  # so "nothing was done" would be false
                raise Failure("the rest was not sent", "The same command carries on.") from None
            raise
        report.packets += packets
        with progress("Storing") as tell:
            for done, (cluster, packet) in enumerate(packets):
                tell(done, len(packets))
                sender.send(cluster, packet)
    if not report.packets and (lines := triage.unrecorded_skips()):
        dialogue.agree(f"Nothing to store. Record {len(lines):,} as skipped in Titan's manifest?")


def _packets(triage: Triage, batch: list[Cluster]) -> list[tuple[Cluster, Packet]]:
    triage.distil_by_model([item for cluster in batch for item in cluster])
    with_findings = ([item for item in cluster if item.findings] for cluster in batch)
    return [(cluster, packet_of(cluster)) for cluster in with_findings if cluster]
