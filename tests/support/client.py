"""The real Claude Code, run offline against a stand-in for its API."""

import json
import os
import subprocess
from pathlib import Path

from .home import CHECKOUT, require, require_program, require_working
from .terminal import Terminal

BINARY = os.environ.get("CLAUDE_BIN") or str(CHECKOUT / ".client/node_modules/.bin/claude")
# run-claude refuses the real home, so it must be told which that is.
_REAL_HOME = os.path.expanduser("~")


def require_isolation():
    """Returns the start of a command that has no network."""
    isolated = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--fork"]
    require_working("network and PID namespaces", *isolated, "ip", "link", "set", "lo", "up")
    return isolated


class Client:
    def __init__(self, home):
        require(os.path.exists(BINARY), "Claude Code is not installed: run `make client`")
        require_program("bash", "ip", "python3", "timeout")
        require_isolation()
        self._home = home
        self._log = home.path / "requests.jsonl"

    def run(self, cwd, prompt="remember", *arguments, variables="", program=BINARY):
        """The prompt "remember" saves a note; mock_api.py lists the others.

        `program` may be a script that runs the client several times in the same namespaces.
        """
        self._log.write_text("")
        result = subprocess.run(
            [Path(__file__).with_name("run-claude"), self._home.path, cwd, prompt, *arguments],
            env=os.environ
            | {"HOME": _REAL_HOME}
            | {"CLAUDE_BIN": str(program), "MOCK_LOG": str(self._log), "CLAUDE_ENV": variables},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def open_window(self, cwd, *arguments):
        """An interactive session, past the questions of a first start."""
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {str(cwd): {"hasTrustDialogAccepted": True}},
        }
        file = self._home.path / ".claude.json"
        if not file.exists():
            file.write_text(json.dumps(answers))
        command = [Path(__file__).with_name("run-claude"), self._home.path, cwd, "", *arguments]
        env = os.environ | {"HOME": _REAL_HOME, "CLAUDE_BIN": BINARY, "CLAUDE_TIMEOUT": "300"}
        return Terminal(self._home, command=command, env=env).wait_for("shift+tab")

    def sent(self):
        """All the text that the last run sent to the model."""
        return "\n".join(_texts([json.loads(line) for line in self._log.open()]))


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
