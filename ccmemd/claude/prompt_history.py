"""What history.jsonl still names. `claude purge` takes lines out of it, and expiry never does."""

import os
import re

from . import fields, jsonl
from .files import open_regular
from .names import as_path

# Inside a prompt's text these quotes would be escaped.
_SESSION = re.compile(rb'"sessionId"\s*:\s*"([^"\\]+)"')


def sessions(root: str) -> set[str] | None:
    """Returns None if the file is missing or unreadable, which is no sign of a purge."""
    try:
        with open_regular(f"{root}/history.jsonl", follow=True) as stream:
            lines = jsonl.read_lines(stream)
            return {os.fsdecode(one) for line, _ in lines for one in _SESSION.findall(line)}
    except OSError:
        return None


def first_prompts(root: str) -> dict[str | None, float]:
    """Returns when the oldest remaining prompt of each launch folder was typed."""
    first: dict[str | None, float] = {}
    try:
        with open_regular(f"{root}/history.jsonl", follow=True) as stream:
            for record, _ in jsonl.read_records(stream):
                at = fields.moment(record.get("timestamp")) if record else None
                if record and at:
                    folder = as_path(record.get("project"))
                    first[folder] = min(at, first.get(folder, at))
    except OSError:
        return {}
    return first
