"""One sync, from the chosen sessions and notes to its report."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..catalog import Found, Progress
from ..manifest import Manifest, Status
from ..model import Record
from ..notes import Note
from ..scope import Scope
from . import clusters, model_distiller
from .clusters import Cluster
from .items import Conversations
from .packets import Packet, packet_of
from .triage import MODEL_FOUND_NOTHING, Skip, Sorter

DEFAULT_PER_AGENT = 20


class Parcel(NamedTuple):
    cluster: Cluster
    packet: Packet


def widened(scope: Scope, folder: str, *, everything: bool) -> Scope:
    """The filters as typed, with the defaults of a sync that was not asked for everything."""
    if everything:
        return scope
    is_limited = scope.last is not None or scope.since is not None
    return scope._replace(here=folder, last_per_agent=None if is_limited else DEFAULT_PER_AGENT)


class Sync:
    """Writes nothing until `record_skipped`, and sends nothing but through `parcels`."""

    def __init__(
        self,
        manifest: Manifest,
        sessions: list[Found],
        notes: list[Note],
        report: Progress,
        distill_command: Sequence[str] = (),
    ) -> None:
        self._manifest = manifest
        self._command = distill_command
        self._conversations = Conversations()
        sorter = Sorter(manifest, self._conversations, by_model=bool(distill_command))
        self.triage = sorter.sort(sessions, notes, report)
        self.clusters = clusters.cluster(self.triage.kept)

    def batches(self, *, in_tens: bool) -> list[list[Cluster]]:
        if in_tens or not self.clusters:
            return list(clusters.batches(self.clusters))
        return [self.clusters]

    def parcels(self, batch: list[Cluster], report: Progress) -> list[Parcel]:
        """With a distill command, this is where it is handed the batch's sessions."""
        sessions = [(item, item.found) for cluster in batch for item in cluster if item.found]
        for done, (item, found) in enumerate(sessions if self._command else ()):
            report(done, len(sessions))
            messages = self._conversations.messages(found)
            item.findings = model_distiller.distil(self._command, messages)
            if not item.findings:
                self.triage.skipped.append(Skip(item, Status.LOW_SIGNAL, MODEL_FOUND_NOTHING))
        fruitful = ([item for item in cluster if item.findings] for cluster in batch)
        return [Parcel(cluster, packet_of(cluster)) for cluster in fruitful if cluster]

    def skipped_lines(self) -> list[Record]:
        """Each gets a manifest line, unless its last one already says the same."""
        lines = []
        for item, status, reason in self.triage.skipped:
            line, last = (
                item.manifest_line(status, reason),
                self._manifest.latest(item.agent, item.id),
            )
            if any(line[key] != last.get(key) for key in ("status", "fingerprint", "notes")):
                lines.append(line)
        return lines

    def record_skipped(self) -> None:
        self._manifest.append(self.skipped_lines())

    def redactions(self) -> Counter[str]:
        return sum((item.redactions for item in self.triage.kept), Counter())
