"""The facts that the web page adds to a report: the concerns, health, and what was learned."""

from typing import NamedTuple

from ..attention.concern import Concern, ConcernKind, Severity
from ..attention.gathering import by_kind, concerns, summarised
from ..attention.kinds.moved import MOVED
from ..attention.kinds.not_urgent import findings
from ..attention.situation import Situation
from ..index.read import Reader
from ..index.read.checkups import FindingCount
from ..refresh import daemon_state
from ..secrets import redact
from ..text.remedy import Remedy
from ..whereabouts.guesses import Whereabouts
from .build import Report, Standing
from .learned import Learned, learned_in


class ReportPage(NamedTuple):
    report: Report
    attention: dict[ConcernKind, list[Concern]]
    alerts: list[Remedy]  # the concerns about ccmemd itself, which stand at the top
    findings: FindingCount
    findings_by_store: dict[int, FindingCount]
    learned: Learned
    roots: list[str]
    has_daemon: bool
    has_had_stores: bool

    @property
    def only(self) -> Standing | None:
        """The one project of a page that has no more."""
        return self.report.standings[0] if len(self.report.standings) == 1 else None

    @property
    def least_healthy(self) -> list[tuple[Standing, FindingCount]]:
        """The stores that have findings, with the most errors first."""
        found = []
        for standing in self.report.standings:
            if standing.store.id in self.findings_by_store and not standing.store.is_removed:
                found.append((standing, self.findings_by_store[standing.store.id]))
        return sorted(found, key=lambda pair: pair[1], reverse=True)


def page_of(reader: Reader, report: Report) -> ReportPage:
    stores = [report.subject] if report.subject else None
    situation = Situation(reader, stores, whereabouts=Whereabouts(reader))
    alerts = []
    listed = []
    # The findings have a section of their own.
    for concern in concerns(situation, lambda kind: kind is not findings.FINDINGS):
        if concern.project is None and concern.kind.severity is not Severity.ADVICE:
            alerts.append(concern)
        elif concern.project or situation.is_whole_home:
            listed.append(concern)
    attention = by_kind(listed)
    # The page folds long lists itself, but one folder's move is one thing to decide.
    if MOVED in attention:
        attention[MOVED] = summarised(attention[MOVED])
    return ReportPage(
        report=report,
        attention=attention,
        alerts=[_redacted(concern.advice) for concern in summarised(alerts)],
        findings=findings.total_count(situation),
        findings_by_store=findings.counts_by_store(situation),
        learned=learned_in(reader, report),
        roots=[root.path for root in reader.roots()],
        has_daemon=daemon_state.read() is not None,
        has_had_stores=bool(situation.projects.stores),
    )


def _redacted(advice: Remedy) -> Remedy:
    """The advice without secrets: a failing channel's error may quote its token."""
    return advice._replace(sentence=redact(advice.sentence))
