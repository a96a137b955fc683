"""Registering the MCP server with Codex. Only Codex's own command writes its configuration."""

import os
import shutil
import subprocess
import tomllib
from typing import Any

from .. import locations
from ..claude import codex
from ..claude.files import ABSENT, as_text, read_regular
from ..errors import Failure, explain
from ..text.display import short_path
from ..text.remedy import Remedy
from .plugin_files import NAME
from .setup_parts import PartStatus, SetupPart, SetupState

_PROGRAM = "codex"
_NOT_FOUND = "codex is not on PATH"
_TIMEOUT_SECONDS = 60


def registration() -> Remedy | None:
    """Return the command that registers the server, or None if that has been done."""
    _require_codex()
    if _is_current(_entry()):
        return None
    variables = []
    for name, value in _variables().items():
        variables += ["--env", f"{name}={value}"]
    arguments = ("mcp", "add", NAME, *variables, "--", *locations.program(), "mcp")
    return Remedy("Connect Codex with its own command", arguments, _PROGRAM)


def removal() -> Remedy | None:
    """Return the command that removes the server, or None if it is not registered."""
    if not _entry():
        return None
    _require_codex()
    return Remedy("Disconnect Codex with its own command", ("mcp", "remove", NAME), _PROGRAM)


def run(step: Remedy) -> None:
    """Run a command of Codex's, and fail with its own words if it does."""
    try:
        result = subprocess.run(
            [step.program, *step.arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"codex did not answer within {_TIMEOUT_SECONDS} seconds") from None
    if result.returncode:
        said = [f"  {line.strip()}" for line in result.stderr.splitlines() if line.strip()]
        raise Failure(f"`{step.typed}` failed", *said)


def status() -> PartStatus:
    return PartStatus(SetupPart.CODEX, *_state_and_detail())


def _state_and_detail() -> tuple[SetupState, str]:
    entry = _entry()
    if _is_current(entry) and entry.get("enabled") is False:
        return SetupState.UNAVAILABLE, f"the server is disabled in {short_path(_file())}"
    if _is_current(entry):
        return SetupState.ON, f"the server is in {short_path(_file())}"
    if not shutil.which(_PROGRAM):
        return SetupState.UNAVAILABLE, _NOT_FOUND
    if entry:
        return SetupState.INCOMPLETE, "Codex starts another installation"
    return SetupState.OFF, "lets Codex recall past conversations"


def _require_codex() -> None:
    if not shutil.which(_PROGRAM):
        raise Failure(_NOT_FOUND, "Install Codex, then run this again.")


def _variables() -> dict[str, str]:
    """Return the variables that the server needs, since Codex passes on few of its own."""
    roots = {"CLAUDE_CONFIG_DIR": locations.default_root(), "CODEX_HOME": codex.home()}
    chosen_roots = {name: root for name, root in roots.items() if os.environ.get(name)}
    return locations.chosen_folders() | chosen_roots


def _is_current(entry: dict[str, Any]) -> bool:
    """Whether the entry starts this installation, with this shell's folders."""
    program, *arguments = [*locations.program(), "mcp"]
    variables = entry.get("env", {})
    has_variables = isinstance(variables, dict) and _variables().items() <= variables.items()
    return has_variables and (entry.get("command"), entry.get("args")) == (program, arguments)


def _file() -> str:
    return os.path.join(codex.home(), "config.toml")


def _entry() -> dict[str, Any]:
    """Return our server's table in Codex's configuration, which is empty if there is none."""
    try:
        servers = tomllib.loads(as_text(read_regular(_file(), follow=True))).get("mcp_servers", {})
        return dict(servers.get(NAME, {}))
    except ABSENT:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise Failure(f"cannot read {short_path(_file())}: {explain(error)}") from None
