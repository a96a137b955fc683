"""What history.jsonl still names. The lines that `claude purge` takes out are its only trace."""

from dataclasses import dataclass, field

from . import fields, jsonl
from .files import open_regular
from .names import as_path


@dataclass
class PromptHistory:
    """Claude Code's own sweep of old transcripts never takes a line out of this file."""

    sessions: set[str] = field(default_factory=set)
    first_prompts: dict[str, float] = field(default_factory=dict)  # by the launch folder


def read(root: str) -> PromptHistory | None:
    """Returns None if the file is missing or unreadable, which is no sign of a purge."""
    history = PromptHistory()
    try:
        with open_regular(f"{root}/history.jsonl", follow=True) as stream:
            for record, _ in jsonl.read_records(stream):
                if record:
                    _add(history, record)
    except OSError:
        return None
    return history


def _add(history: PromptHistory, record: jsonl.Record) -> None:
    session = fields.identifier(record.get("sessionId"))
    if session:
        history.sessions.add(session)
    folder = as_path(record.get("project"))
    at = fields.moment(record.get("timestamp"))
    if folder and at:
        history.first_prompts[folder] = min(at, history.first_prompts.get(folder, at))
