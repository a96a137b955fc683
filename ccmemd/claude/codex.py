"""Where Codex keeps its files."""

import os

from ..locations import absolute

AGENT = "codex"
USUAL_HOME = "~/.codex"


def home() -> str:
    return absolute(os.environ.get("CODEX_HOME") or USUAL_HOME)


def notes_folder() -> str:
    return f"{home()}/memories"
