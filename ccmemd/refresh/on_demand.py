"""Starting the daemon with a session, where there is no service manager.

Any number of sessions may try at once. The daemon's lock lets one of their processes stay.
"""

import contextlib
import os
from typing import TYPE_CHECKING

from .. import locations
from ..disk import locks
from ..errors import Failure
from . import daemon_requests, daemon_state
from .daemon_state import DaemonLock, DaemonState

if TYPE_CHECKING:
    import subprocess

_VARIABLE = "CCMEMD_ON_DEMAND"  # tells `run` that it was started from here
_SESSION_PREFIXES = ("CLAUDE", "ANTHROPIC")
_FOLDER_VARIABLES = ("CLAUDE_CONFIG_DIR", locations.REMOTE_VARIABLE)
_LARGEST_LOG = 1 << 20
_NICENESS = 10  # as the service has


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
    locations.make_data_folder()
    os.close(locks.open_private(consent_file()))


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
    if running is None or _is_to_be_replaced(running):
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


def _environment() -> dict[str, str]:
    """This process's variables, without the keys and ids of the session that it belongs to."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _FOLDER_VARIABLES or not name.startswith(_SESSION_PREFIXES)
    }
    if "CLAUDE_CONFIG_DIR" in inherited:  # it may be relative, and the daemon starts in `/`
        inherited["CLAUDE_CONFIG_DIR"] = locations.default_root()
    return inherited | {_VARIABLE: "1"}


def _open_log() -> int:
    with contextlib.suppress(FileNotFoundError):
        if os.path.getsize(log_file()) > _LARGEST_LOG:
            os.truncate(log_file(), 0)
    return locks.open_private(log_file(), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
