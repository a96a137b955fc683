"""Registering the MCP server with Codex. Only Codex's own command writes its configuration."""

import functools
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
from .setup_parts import PartProposal, SetupPart, SetupState

_PROGRAM = "codex"
_NOT_FOUND = "codex is not on PATH"
_TIMEOUT_SECONDS = 60
_PURPOSE = "Codex can recall past conversations."
_REMOVAL = Remedy("", ("mcp", "remove", NAME), _PROGRAM)

_proposal = functools.partial(PartProposal, SetupPart.CODEX)


def propose(*, is_named: bool) -> PartProposal:
    """Propose to register the server. That Codex is not there is a failure only if it was named."""
    entry = _entry()
    places = [short_path(_file())]
    if _is_current(entry) and entry.get("enabled") is False:
        return _proposal(SetupState.UNAVAILABLE, "The server is disabled in Codex.", places)
    if _is_current(entry):
        return _proposal(SetupState.ON, _PURPOSE, places)
    if not shutil.which(_PROGRAM):
        if is_named:
            raise Failure(_NOT_FOUND, "Install Codex, then run this again.")
        return _proposal(SetupState.UNAVAILABLE, f"{_NOT_FOUND}.")
    variables = []
    for name, value in _variables().items():
        variables += ["--env", f"{name}={value}"]
    step = Remedy("", ("mcp", "add", NAME, *variables, "--", *locations.program(), "mcp"), _PROGRAM)
    state = SetupState.INCOMPLETE if entry else SetupState.OFF
    return _proposal(state, _PURPOSE, [_place(step)], finish=functools.partial(_run, step))


def propose_removal() -> PartProposal:
    if not _entry():
        return _proposal(SetupState.OFF, "The server is not registered.")
    if not shutil.which(_PROGRAM):
        raise Failure(_NOT_FOUND, f"Delete [mcp_servers.{NAME}] from {short_path(_file())}.")
    return _proposal(SetupState.ON, "Codex loses the server.", [_place(_REMOVAL)], finish=_remove)


def _place(step: Remedy) -> str:
    return f"{short_path(_file())}, by `{step.typed}`"


def _remove() -> None:
    _run(_REMOVAL)
    # Codex made the file for the server, and leaves it empty.
    if os.path.exists(_file()) and os.lstat(_file()).st_size == 0:
        os.unlink(_file())


def _run(step: Remedy) -> None:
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
