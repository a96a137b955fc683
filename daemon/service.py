"""Installing the daemon with the system's service manager."""

import os
from typing import Protocol

from ccmemd import locations
from ccmemd.disk import atomic, system
from ccmemd.errors import Failure
from ccmemd.refresh import daemon_state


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
    return _installer().definition([*locations.program(), "run"], variables)


def install() -> None:
    installer = _installer()
    if not installer.is_available():
        raise Failure(
            f"{installer.MISSING}, so no service was installed",
            "Keep `ccmemd run` running yourself, or run `ccmemd scan` from cron.",
        )
    running = daemon_state.read()
    if running and str(running.pid) != installer.running_pid():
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
