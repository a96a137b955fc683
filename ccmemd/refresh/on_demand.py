"""Starting the daemon with a session, where there is no service manager.

Any number of sessions may try at once. The daemon's lock lets one of their processes stay.
"""

import contextlib
import json
import os
from typing import TYPE_CHECKING, NamedTuple

from .. import locations
from ..claude.files import read_or_none
from ..disk import locks, system
from ..errors import Failure
from . import daemon_requests, daemon_state
from .daemon_state import DaemonLock, DaemonState

if TYPE_CHECKING:
    import subprocess

_VARIABLE = "CCMEMD_ON_DEMAND"  # tells `run` that it was started from here
# The daemon serves every project for weeks, so of a session's variables it gets only these.
_LOGIN_VARIABLES = (
    *("HOME", "USER", "LOGNAME", "LANG", "TZ", "DISPLAY"),
    *("DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
)
_LOGIN_PREFIXES = ("LC_", "XDG_", "WSL")
_FOLDER_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", locations.REMOTE_VARIABLE)
# These decide what it runs and trusts, so they are those of `setup` and never a project's.
_SETUP_VARIABLES = ("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE")
_LARGEST_LOG = 1 << 20
_NICENESS = 10  # as the service has


class _SetupShell(NamedTuple):
    """What the consent file holds about the shell in which `setup` was run."""

    variables: dict[str, str]
    is_confined: bool  # as every process is in some containers


def consent_file() -> str:
    """The file whose presence lets a session start the daemon. Only `setup` makes it.

    It is not in the plugin or the config, which people share with machines that have a service.
    """
    return os.path.join(locations.data_folder(), "daemon.on-demand")


def log_file() -> str:
    return os.path.join(locations.data_folder(), "daemon.log")


def is_allowed() -> bool:
    return os.path.exists(consent_file())


def allow() -> None:
    from ..disk import atomic

    variables = {name: os.environ[name] for name in _SETUP_VARIABLES if name in os.environ}
    shell = _SetupShell(variables, system.is_confined())
    locations.make_data_folder()
    atomic.write(consent_file(), json.dumps(shell._asdict()).encode())


def switch_off() -> None:
    """Let no session start a daemon, and stop the one that a session started."""
    if not os.path.isdir(locations.data_folder()):
        return
    with _one_at_a_time():
        with contextlib.suppress(FileNotFoundError):
            os.unlink(consent_file())
        running = daemon_state.read()
        if running and running.is_on_demand:
            daemon_requests.ask_to_stop()


def start_if_wanted() -> None:
    """Start a daemon if that is allowed and one is needed, without waiting for it."""
    if not is_allowed():
        return
    running = daemon_state.read()
    if running and not _is_to_be_replaced(running):
        return
    # A daemon could never leave a session's sandbox, and would miss the projects that it hides.
    if not system.is_confined() or _setup_shell().is_confined:
        start()


def start() -> "subprocess.Popen[bytes]":
    """Start a daemon that outlives this process, and shares no stream or terminal with it."""
    import subprocess

    with open(_open_log(), "ab") as log:
        return subprocess.Popen(
            [*locations.program(), "run"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env=_environment(),
            start_new_session=True,
            umask=0o077,
        )


def take_daemon_lock() -> DaemonLock:
    """Become the one daemon. If `start` made this process, it replaces an outdated one."""
    if not os.environ.pop(_VARIABLE, None):
        return DaemonLock()
    os.nice(_NICENESS)
    with _one_at_a_time():
        if not is_allowed():
            raise Failure("the daemon was switched off while it was starting")
        running = daemon_state.read()
        if running and _is_to_be_replaced(running):
            daemon_requests.ask_to_stop()
        return DaemonLock(is_on_demand=True)


def _is_to_be_replaced(running: DaemonState) -> bool:
    """A daemon that was started in another way is its owner's to restart."""
    return running.is_on_demand and running.is_outdated


def _one_at_a_time() -> contextlib.AbstractContextManager[bool]:
    """Without this lock, a request meant for the old daemon could stop its successor."""
    return locks.held(os.path.join(locations.data_folder(), "daemon.start.lock"))


def _setup_shell() -> _SetupShell:
    with contextlib.suppress(ValueError, TypeError):
        return _SetupShell(**json.loads(read_or_none(consent_file()) or b""))
    return _SetupShell({}, is_confined=False)


def _environment() -> dict[str, str]:
    """The daemon's variables, with none of the keys or tools of the session that starts it."""
    login = {
        name: value
        for name, value in os.environ.items()
        if name.upper() in _LOGIN_VARIABLES or name.startswith(_LOGIN_PREFIXES)
    }
    # They may be relative, and the daemon starts in `/`.
    folders = {
        name: locations.absolute(os.environ[name])
        for name in _FOLDER_VARIABLES
        if os.environ.get(name)
    }
    return login | folders | _setup_shell().variables | {_VARIABLE: "1"}


def _open_log() -> int:
    with contextlib.suppress(FileNotFoundError):
        if os.path.getsize(log_file()) > _LARGEST_LOG:
            os.truncate(log_file(), 0)
    return locks.open_private(log_file(), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
