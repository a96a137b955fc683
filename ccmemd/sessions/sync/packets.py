"""What is sent to Titan for one cluster."""

import hashlib
from typing import NamedTuple

from ...text.display import count, short_path
from ...text.times import local
from .. import fields
from ..redaction import redact
from ..sources import label_of
from .clusters import Cluster
from .findings import FindingKind, SyncFinding


class Packet(NamedTuple):
    session_id: str  # Titan's model rewrites the text, so this is where the source survives
    key: str  # the same for the same members; event ids are made from it
    goal: str
    thoughts: str
    outcome: str

    def event_id(self, attempt: int) -> str:
        return f"{self.key}-{attempt}"


def packet_of(cluster: Cluster) -> Packet:
    first = cluster[0]
    tag = f"[source:{first.agent}]"
    project = redact(fields.text(short_path(first.project or ""))).text
    place = f" in {project}" if project else ""
    if first.is_note:
        goal = f"Keep {label_of(first.agent)}'s notes{place}"
    else:
        goal = f"Keep what was learned{place}" + (f": {first.title}" if first.title else "")
    findings = list(dict.fromkeys(finding for item in cluster for finding in item.findings))
    days = sorted({local(item.at, "%Y-%m-%d") for item in cluster if item.at})
    origin = count(
        len(cluster), f"{label_of(first.agent)} {'note' if first.is_note else 'session'}"
    )
    when = f", {' to '.join(dict.fromkeys([days[0], days[-1]]))}" if days else ""
    # The agents' own summaries are the outcome, unless there is nothing else to say.
    thoughts = [finding for finding in findings if finding.kind != FindingKind.SUMMARY] or findings
    summaries = [finding for finding in findings if finding not in thoughts]
    members = "\0".join([first.agent, *sorted(item.id for item in cluster)])
    return Packet(
        session_id=f"import-{first.agent}-{first.id}",
        key=f"ccmemd-{hashlib.sha256(members.encode()).hexdigest()[:20]}",
        goal=f"{tag} {goal}",
        thoughts="\n".join(_lines(tag, thoughts)),
        outcome="\n".join([*_lines(tag, summaries), f"{tag} Distilled from {origin}{when}."]),
    )


def _lines(tag: str, findings: list[SyncFinding]) -> list[str]:
    # Once more, since dropping markup and line breaks can bring a name and its value together.
    return [
        f"{tag} {kind.capitalize()}: {redact(fields.text(text)).text}" for kind, text in findings
    ]
