"""The facts that the web page adds to a report: what to do, health, and what was learned."""

from typing import NamedTuple

from ..index.read import Reader
from ..index.read.checkups import FindingCount, counts_by_store
from ..refresh import daemon_state
from ..secrets import redact
from ..text.remedy import Remedy
from .attention import ConcernGroup, needing_attention
from .build import Report, Standing
from .learned import Learned, learned_in
from .status import health_of


class ReportPage(NamedTuple):
    report: Report
    attention: list[ConcernGroup]
    troubles: list[Remedy]  # ccmemd's own
    findings: FindingCount
    findings_by_store: dict[int, FindingCount]
    learned: Learned
    roots: list[str]
    has_daemon: bool

    @property
    def only(self) -> Standing | None:
        """The one project of a page that has no more."""
        return self.report.standings[0] if len(self.report.standings) == 1 else None

    @property
    def least_healthy(self) -> list[tuple[Standing, FindingCount]]:
        counts = self.findings_by_store
        found = [
            (one, counts[one.store.id]) for one in self.report.standings if one.store.id in counts
        ]
        return sorted(found, key=lambda pair: pair[1], reverse=True)


def page_of(reader: Reader, report: Report) -> ReportPage:
    health = health_of(reader)
    shown = {one.store.id for one in report.standings if not one.store.is_removed}
    by_store = {one: n for one, n in counts_by_store(reader).items() if one in shown}
    findings = FindingCount(health.findings["errors"], health.findings["warnings"])
    losses = health.losses
    if subject := report.subject:
        findings = by_store.get(subject.id, FindingCount(0, 0))
        losses = [loss for loss in losses if loss.store.id == subject.id]
    # A failing channel's error may quote its address, token and all.
    troubles = [
        one._replace(sentence=redact(one.sentence)) for one in map(Remedy.of, health.warnings)
    ]
    return ReportPage(
        report=report,
        attention=needing_attention(report.standings, losses, health.unsettled),
        troubles=troubles,
        findings=findings,
        findings_by_store=by_store,
        learned=learned_in(reader, report),
        roots=[root.path for root in reader.roots()],
        has_daemon=daemon_state.read() is not None,
    )
