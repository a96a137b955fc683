"""The daemon as a launchd agent, on macOS."""

import contextlib
import os
import plistlib
import re
import subprocess

from ccmemd.disk import macos
from ccmemd.errors import Failure
from ccmemd.locations import absolute

LABEL = "ccmemd"
MISSING = "there is no launchd login session here"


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
    with contextlib.suppress(Failure):
        if found := re.search(r"\bpid = (\d+)", _launchctl("print", f"{_domain()}/{LABEL}")):
            return found[1]
    return ""


def start() -> None:
    stop()
    os.makedirs(os.path.dirname(_log()), exist_ok=True)
    _launchctl("bootstrap", _domain(), file())


def stop() -> None:
    with contextlib.suppress(Failure):  # it fails for an agent that is not loaded
        _launchctl("bootout", f"{_domain()}/{LABEL}")


def remove() -> None:
    if is_available():
        stop()
    os.unlink(file())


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
