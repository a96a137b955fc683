"""Finding the kept conversations that a `claude purge` after their expiry was meant to take.

Its only trace is in history.jsonl, which people also clear or trim. So a conversation counts as
purged only if all of its project's earlier prompts have gone while an older one of another is left.
"""

import contextlib
import math
from collections.abc import Callable, Iterator

from ..claude import fields, jsonl
from ..claude.files import open_regular
from ..claude.names import as_path
from . import kept_files
from .expiry import RootFacts
from .kept_files import CopyHeader, session_of


def purged(kept: dict[str, CopyHeader], facts_of: Callable[[str], RootFacts]) -> Iterator[str]:
    """Of the files. A session without prompts of its own goes with the one that stands for it."""
    for root in {header.root for header in kept.values()}:
        facts = facts_of(root)
        gone = {f: h for f, h in kept.items() if h.root == root and facts.has_left_history(h)}
        first_prompts = _first_prompts(root) if gone else {}
        sessions = {
            header.in_history
            for file, header in gone.items()
            if header.in_history == session_of(file) and _is_purged(file, header, first_prompts)
        }
        yield from (file for file, header in gone.items() if header.in_history in sessions)


def _is_purged(file: str, header: CopyHeader, first_prompts: dict[str | None, float]) -> bool:
    if not first_prompts:
        return False
    facts = [kept_files.as_fact(jsonl.parse(line)) for line in kept_files.read_body(file)]
    began = min((fact.at for fact in facts if fact.at), default=-math.inf)
    own = (first_prompts.get(fact.cwd, math.inf) for fact in facts if fact.cwd)
    return min(first_prompts.values()) < began and min(own, default=0) > header.modified_at


def _first_prompts(root: str) -> dict[str | None, float]:
    """By project, when the oldest prompt in the history was typed."""
    first: dict[str | None, float] = {}
    with contextlib.suppress(OSError), open_regular(f"{root}/history.jsonl", follow=True) as stream:
        for record, _ in jsonl.read_records(stream):
            if record and (at := fields.moment(record.get("timestamp"))):
                project = as_path(record.get("project"))
                first[project] = min(at, first.get(project, at))
        return first
    return {}
