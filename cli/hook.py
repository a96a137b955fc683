"""The answer to Claude Code's hooks. A session waits on it, so it imports little."""

import json
import os
import sys
from typing import NoReturn

from ccmemd.agents.hooks.dispatch import respond

_LARGEST_INPUT = 64 << 20  # after a write, the event holds the note several times over


def answer() -> NoReturn:
    """Print the answer and exit 0. If anything goes wrong or takes too long, print nothing."""
    try:
        response = respond(_read_input)
        if response:
            os.write(sys.stdout.fileno(), json.dumps(response).encode() + b"\n")
    finally:
        os._exit(0)  # nothing is buffered, and the session need not wait for Python to shut down


def _read_input() -> object:
    text = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_LARGEST_INPUT)
    return json.loads(text) if text.strip() else {"cwd": os.getcwd()}
