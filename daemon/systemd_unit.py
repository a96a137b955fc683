"""The daemon as a systemd user service, on Linux."""

import contextlib
import os
import re

from ccmemd import locations
from ccmemd.errors import Failure

NAME = "ccmemd.service"
MISSING = "there is no systemd user manager here"


def file() -> str:
    return os.path.join(locations.config_home(), "systemd", "user", NAME)


def definition(command: list[str], variables: dict[str, str]) -> str:
    """Return the shipped unit, with this command and these variables filled in."""
    from importlib.resources import files

    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    if re.search(r"""["'\\$\x00-\x1f\x7f]""", command[0]):
        command = ["/usr/bin/env", *command]  # systemd refuses these in a program's own path
    lines.append("ExecStart=" + " ".join(_quoted(word.replace("$", "$$")) for word in command))
    shipped = files("ccmemd.systemd").joinpath(NAME).read_text("utf-8")
    return re.sub(r"(?m)^ExecStart=.*$", lambda _: "\n".join(lines), shipped)


def running_pid() -> str:
    return _systemctl("show", "--value", "-p", "MainPID", NAME)


def start() -> None:
    # By its path, since the manager may not know this shell's XDG_CONFIG_HOME.
    _systemctl("enable", "--force", file())
    _systemctl("daemon-reload")
    _systemctl("restart", NAME)


def remove() -> None:
    has_manager = is_available()
    if has_manager:
        with contextlib.suppress(Failure):  # it fails for a unit that the manager never loaded
            _systemctl("stop", NAME)
        _systemctl("disable", NAME)
    wanted = os.path.join(os.path.dirname(file()), "default.target.wants", NAME)
    for path in (file(), wanted):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
    units = os.path.dirname(file())
    for folder in (os.path.dirname(wanted), units, os.path.dirname(units)):
        with contextlib.suppress(OSError):  # it is not empty, or it is a link
            os.rmdir(folder)
    if has_manager:
        _systemctl("daemon-reload")


def _quoted(word: str) -> str:
    plain = frozenset(range(32, 127)) - set(b'"\\')
    escaped = "".join(chr(b) if b in plain else f"\\x{b:02x}" for b in os.fsencode(word))
    return '"' + escaped.replace("%", "%%") + '"'


def is_available() -> bool:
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
