"""Grouping sessions and notes by project and task, and the packet that Titan gets for a group."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import fields
from ..disk.digests import digest_of
from ..search import fts
from ..secrets.conversations import redact
from ..sessions.sources import label_of
from ..text.display import count, short_path
from ..text.times import local
from ..text.words import FUNCTION_WORDS
from .findings import FindingKind, SyncFinding
from .items import SyncItem

BATCH = 10
_MOST_SESSIONS = 5  # in one cluster; Titan's model reads a packet in one go
_SHARED_WORDS = 0.5  # of the shorter title
_EVERYDAY = frozenset(
    {"add", "fix", "make", "update", "help", "look", "need", "want", "use", "new"}
)

Cluster = list[SyncItem]


class Packet(NamedTuple):
    session_id: str  # Titan's model rewrites the text, so this is where the source survives
    key: str  # the same for the same members; event ids are made from it
    goal: str
    thoughts: str
    outcome: str

    def event_id(self, attempt: int) -> str:
        return f"{self.key}-{attempt}"


def clusters_of(items: list[SyncItem]) -> list[Cluster]:
    """Oldest first within each. Agents stay apart, since a packet's id can name only one."""
    groups: dict[tuple[str, str, bool], list[SyncItem]] = {}
    for item in sorted(items, key=lambda item: (item.at or 0, item.file, item.id)):
        groups.setdefault((item.project or "", item.agent, item.is_note), []).append(item)
    clusters: list[Cluster] = []
    for (_, _, are_notes), group in sorted(groups.items()):
        if are_notes:
            clusters += [group[start : start + BATCH] for start in range(0, len(group), BATCH)]
        else:
            clusters += _by_task(group)
    return clusters


def batches_of(clusters: list[Cluster]) -> Iterator[list[Cluster]]:
    """At most ten sessions or notes each, and no cluster divided."""
    batch: list[Cluster] = []
    for one in clusters:
        if sum(map(len, batch)) + len(one) > BATCH:
            yield batch
            batch = []
        batch.append(one)
    if batch:
        yield batch


def _by_task(sessions: list[SyncItem]) -> list[Cluster]:
    tasks: list[tuple[set[str], Cluster]] = []
    for item in sessions:
        topic = _topic(item.title)
        for first_topic, members in reversed(tasks):
            if len(members) < _MOST_SESSIONS and _is_one_task(topic, first_topic):
                members.append(item)
                break
        else:
            tasks.append((topic, [item]))
    return [members for _, members in tasks]


def _topic(title: str) -> set[str]:
    words = set(re.findall(r"[^\W_]{2,}", fts.searchable(title).lower()))
    # Five letters stand in for a stem: "migration" and "migrating" are one topic.
    return {word.removesuffix("s")[:5] for word in words - FUNCTION_WORDS - _EVERYDAY}


def _is_one_task(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    is_enough = shared >= 2 and shared >= _SHARED_WORDS * min(len(one), len(other))
    return is_enough or (shared > 0 and one == other)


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
        key=f"ccmemd-{digest_of(members.encode())[:20]}",
        goal=f"{tag} {goal}",
        thoughts="\n".join(_lines(tag, thoughts)),
        outcome="\n".join([*_lines(tag, summaries), f"{tag} Distilled from {origin}{when}."]),
    )


def _lines(tag: str, findings: list[SyncFinding]) -> list[str]:
    # Once more, since dropping markup and line breaks can bring a name and its value together.
    return [
        f"{tag} {kind.capitalize()}: {redact(fields.text(text)).text}" for kind, text in findings
    ]
