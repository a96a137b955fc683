"""Installing the daemon with the system's service manager."""

import os
from typing import Protocol

from ccmemd import locations
from ccmemd.claude import codex
from ccmemd.disk import atomic, system
from ccmemd.errors import Failure
from ccmemd.refresh import daemon_state, on_demand


class _Installer(Protocol):
    MISSING: str

    def file(self) -> str: ...
    def definition(self, command: list[str], variables: dict[str, str]) -> str: ...
    def is_available(self) -> bool: ...
    def running_pid(self) -> str: ...
    def start(self) -> None: ...
    def remove(self) -> None: ...


def unit_file() -> str:
    return _installer().file()


def unit() -> str:
    """Return the unit for this program and these folders, since a service inherits neither."""
    variables = locations.environment()
    remote = locations.remote_root()
    if remote:
        variables[locations.REMOTE_VARIABLE] = remote
    if os.environ.get("CODEX_HOME"):
        variables["CODEX_HOME"] = codex.home()
    return _installer().definition([*locations.program(), "run"], variables)


def has_manager() -> bool:
    return _installer().is_available()


def is_running_it(daemon: daemon_state.DaemonState) -> bool:
    """Whether the service manager started this daemon."""
    return str(daemon.pid) == _installer().running_pid()


def install() -> None:
    installer = _installer()
    if not installer.is_available():
        raise Failure(
            f"{installer.MISSING}, so no service was installed",
            "`ccmemd setup` has Claude Code start the daemon instead.",
            "Or keep `ccmemd run` running yourself, or run `ccmemd scan` from cron.",
        )
    on_demand.switch_off()
    running = daemon_state.read()
    if running and not is_running_it(running):
        raise Failure(
            f"a daemon is already running outside the service, as pid {running.pid}",
            "Stop it, then install again.",
        )
    os.makedirs(os.path.dirname(unit_file()), exist_ok=True)
    atomic.write(os.path.realpath(unit_file()), unit().encode(), 0o644)
    installer.start()


def uninstall() -> bool:
    """Stop and remove the service, and return whether it was installed."""
    is_installed = os.path.lexists(unit_file())
    if is_installed:
        _installer().remove()
    return is_installed


def _installer() -> _Installer:
    from . import launchd, systemd_unit

    if system.LINUX:
        return systemd_unit
    return launchd
