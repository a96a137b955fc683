"""What Claude Code keeps beside its memory, in bytes. Nothing here is opened, only measured."""

import contextlib
import os

from .files import list_files

_PASTE_FOLDERS = ("paste-cache", "paste-store")


def transcripts(root: str, project_name: str) -> int:
    """Everything in a project folder that is no store's: sessions, subagents and tool results."""
    folder = f"{root}/projects/{project_name}"
    files = list_files(folder, {f"{folder}/memory", f"{folder}/team-memory"}).files
    return sum(
        size
        for path, size, _, _, regular in files
        if regular and path.split("/")[1:2] != ["session-memory"]
    )


def prompt_history(root: str) -> int:
    with contextlib.suppress(OSError):
        return os.path.getsize(f"{root}/history.jsonl")
    return 0


def pastes(root: str) -> int:
    listings = (list_files(f"{root}/{folder}") for folder in _PASTE_FOLDERS)
    return sum(size for listing in listings for _, size, _, _, regular in listing.files if regular)
