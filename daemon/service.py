"""Installing the daemon as a systemd user service."""

import contextlib
import os
import re

from ccmemd import locations
from ccmemd.claude.settings import REMOTE_VARIABLE
from ccmemd.disk import atomic
from ccmemd.errors import Failure
from ccmemd.refresh import daemon_state

NAME = "ccmemd.service"
_NO_MANAGER = (
    "there is no systemd user manager here, so no service was installed",
    "Keep `ccmemd run` running yourself, or run `ccmemd scan` from cron.",
)


def unit_file() -> str:
    return os.path.join(locations.config_home(), "systemd", "user", NAME)


def unit() -> str:
    """The shipped unit, for this program and these folders: a service inherits neither."""
    from importlib.resources import files

    variables = {
        "CLAUDE_CONFIG_DIR": locations.default_root(),
        "XDG_DATA_HOME": locations.data_home(),
        "XDG_CONFIG_HOME": locations.config_home(),
    }
    if remote := os.environ.get(REMOTE_VARIABLE):
        variables[REMOTE_VARIABLE] = locations.absolute(remote)
    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    command = [*locations.program(), "run"]
    if re.search(r"""["'\\$\x00-\x1f\x7f]""", command[0]):
        command.insert(0, "/usr/bin/env")  # systemd refuses these in a program's own path
    lines.append("ExecStart=" + " ".join(_quoted(word.replace("$", "$$")) for word in command))
    shipped = files("ccmemd.systemd").joinpath(NAME).read_text("utf-8")
    return re.sub(r"(?m)^ExecStart=.*$", lambda _: "\n".join(lines), shipped)


def install() -> None:
    if not _has_manager():
        raise Failure(*_NO_MANAGER)
    running = daemon_state.read()
    if running and str(running.pid) != _systemctl("show", "--value", "-p", "MainPID", NAME):
        raise Failure(
            f"a daemon is already running outside the service, as pid {running.pid}",
            "Stop it, then install again.",
        )
    os.makedirs(os.path.dirname(unit_file()), exist_ok=True)
    atomic.write(os.path.realpath(unit_file()), unit().encode(), 0o644)
    # By its path, since the manager may not know this shell's XDG_CONFIG_HOME.
    _systemctl("enable", "--force", unit_file())
    _systemctl("daemon-reload")
    _systemctl("restart", NAME)


def uninstall() -> bool:
    """Returns whether it was installed."""
    if not os.path.lexists(unit_file()):
        return False
    if has_manager := _has_manager():
        with contextlib.suppress(Failure):  # it fails for a unit that the manager never loaded
            _systemctl("stop", NAME)
        _systemctl("disable", NAME)
    wanted = os.path.join(os.path.dirname(unit_file()), "default.target.wants", NAME)
    for file in (unit_file(), wanted):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(file)
    if has_manager:
        _systemctl("daemon-reload")
    return True


def _quoted(word: str) -> str:
    plain = frozenset(range(32, 127)) - set(b'"\\')
    escaped = "".join(chr(b) if b in plain else f"\\x{b:02x}" for b in os.fsencode(word))
    return '"' + escaped.replace("%", "%%") + '"'


def _has_manager() -> bool:
    try:
        _systemctl("show-environment")
    except (Failure, OSError):
        return False
    return True


def _systemctl(*arguments: str) -> str:
    import subprocess

    command = ["systemctl", "--user", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        reason = result.stderr.strip().partition("\n")[0]
        raise Failure(
            f"`systemctl --user {arguments[0]}` failed: {reason}",
            "`journalctl --user -u ccmemd` has the daemon's own words.",
        )
    return result.stdout.strip()
