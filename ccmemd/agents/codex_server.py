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
from . import mcp_extra
from .plugin_files import NAME
from .setup_parts import PartStatus, SetupPart, SetupState

_PROGRAM = "codex"
_NOT_FOUND = "codex is not on PATH"
_PATIENCE = 60  # seconds


def registration() -> Remedy | None:
    """The command that registers the server, or None if that has been done."""
    _require_codex()
    mcp_extra.require()
    if _is_current(_entry()):
        return None
    variables = [word for item in _variables().items() for word in ("--env", "=".join(item))]
    arguments = ("mcp", "add", NAME, *variables, "--", *locations.program(), "mcp")
    return Remedy("Connect Codex with its own command", arguments, _PROGRAM)


def removal() -> Remedy | None:
    if not _entry():
        return None
    _require_codex()
    return Remedy("Disconnect Codex with its own command", ("mcp", "remove", NAME), _PROGRAM)


def run(step: Remedy) -> None:
    try:
        result = subprocess.run(
            [step.program, *step.arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"codex did not answer within {_PATIENCE} seconds") from None
    if result.returncode:
        said = filter(None, map(str.strip, result.stderr.splitlines()))
        raise Failure(f"`{step.typed}` failed", *(f"  {line}" for line in said))


def status() -> PartStatus:
    entry = _entry()
    if not mcp_extra.is_installed():
        state, detail = SetupState.UNAVAILABLE, mcp_extra.MISSING
    elif _is_current(entry) and entry.get("enabled") is False:
        state, detail = SetupState.UNAVAILABLE, f"the server is disabled in {short_path(_file())}"
    elif _is_current(entry):
        state, detail = SetupState.ON, f"the server is in {short_path(_file())}"
    elif not shutil.which(_PROGRAM):
        state, detail = SetupState.UNAVAILABLE, _NOT_FOUND
    elif entry:
        state, detail = SetupState.INCOMPLETE, "Codex starts another installation"
    else:
        state, detail = SetupState.OFF, "lets Codex recall past conversations"
    return PartStatus(SetupPart.CODEX, state, detail)


def _require_codex() -> None:
    if not shutil.which(_PROGRAM):
        raise Failure(_NOT_FOUND, "Install Codex, then run this again.")


def _variables() -> dict[str, str]:
    """Codex passes on little of its environment."""
    roots = {"CLAUDE_CONFIG_DIR": locations.default_root(), "CODEX_HOME": codex.home()}
    return locations.chosen_folders() | {k: v for k, v in roots.items() if os.environ.get(k)}


def _is_current(entry: dict[str, Any]) -> bool:
    program, *arguments = [*locations.program(), "mcp"]
    variables = entry.get("env", {})
    has_variables = isinstance(variables, dict) and _variables().items() <= variables.items()
    return has_variables and (entry.get("command"), entry.get("args")) == (program, arguments)


def _file() -> str:
    return os.path.join(codex.home(), "config.toml")


def _entry() -> dict[str, Any]:
    try:
        servers = tomllib.loads(as_text(read_regular(_file(), follow=True))).get("mcp_servers", {})
        return dict(servers.get(NAME, {}))
    except ABSENT:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise Failure(f"cannot read {short_path(_file())}: {explain(error)}") from None
