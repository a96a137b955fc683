"""The daemon as a launchd agent, on macOS."""

import contextlib
import os
import plistlib
import re
import subprocess
import time

from ccmemd.disk import macos
from ccmemd.errors import Failure
from ccmemd.locations import absolute

LABEL = "ccmemd"
MISSING = "there is no launchd login session here"
_EXIT_SECONDS = 30  # launchd kills an agent 20 s after asking it to end


def file() -> str:
    return absolute(f"~/Library/LaunchAgents/{LABEL}.plist")


def definition(command: list[str], variables: dict[str, str]) -> str:
    agent = {
        "Label": LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": variables,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "Nice": 10,
        "Umask": 0o077,
        "StandardErrorPath": _log(),
    }
    return plistlib.dumps(agent).decode()


def is_available() -> bool:
    with contextlib.suppress(Failure, OSError):
        return bool(_launchctl("print", _domain()))
    return False


def running_pid() -> str:
    found = re.search(r"\bpid = (\d+)", _description())
    return found[1] if found else ""


def start() -> None:
    was_loaded = stop()
    os.makedirs(os.path.dirname(_log()), exist_ok=True)
    # `bootout` returns before the old agent has ended, and until then `bootstrap` fails.
    deadline = time.monotonic() + _EXIT_SECONDS
    while was_loaded and time.monotonic() < deadline:
        with contextlib.suppress(Failure):
            _launchctl("bootstrap", _domain(), file())
            return
        time.sleep(0.2)
    _launchctl("bootstrap", _domain(), file())


def stop() -> bool:
    """Ask the agent to end, and return whether it was loaded."""
    was_loaded = bool(_description())
    with contextlib.suppress(Failure):  # it fails for an agent that is not loaded, or ends slowly
        _launchctl("bootout", f"{_domain()}/{LABEL}")
        return True
    return was_loaded


def remove() -> None:
    if is_available():
        stop()
    os.unlink(file())


def _description() -> str:
    """What launchd says of the agent, which is empty unless it is loaded."""
    with contextlib.suppress(Failure):
        return _launchctl("print", f"{_domain()}/{LABEL}")
    return ""


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _log() -> str:
    return absolute("~/Library/Logs/ccmemd.log")


def _launchctl(*arguments: str) -> str:
    command = [macos.program("launchctl"), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        reason = result.stderr.strip().partition("\n")[0]
        raise Failure(f"`launchctl {arguments[0]}` failed: {reason}", f"The log is {_log()}.")
    return result.stdout
