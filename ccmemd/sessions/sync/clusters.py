"""Grouping by project and task, and cutting the groups into batches."""

import re
from collections.abc import Iterator

from ...search import fts
from ..chunking import FUNCTION_WORDS
from .items import SyncItem

BATCH = 10
_MOST_SESSIONS = 5  # in one cluster; Titan's model reads a packet in one go
_SHARED_WORDS = 0.5  # of the shorter title
_EVERYDAY = frozenset(
    {"add", "fix", "make", "update", "help", "look", "need", "want", "use", "new"}
)

Cluster = list[SyncItem]


def cluster(items: list[SyncItem]) -> list[Cluster]:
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


def batches(clusters: list[Cluster]) -> Iterator[list[Cluster]]:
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
