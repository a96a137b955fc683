"""What macOS's own programs say of the machine. An answer that cannot be had is empty."""

import contextlib
import functools
import os
import plistlib
import re
import shutil
import subprocess
from typing import Any
from xml.parsers.expat import ExpatError

DATA_VOLUME = "/System/Volumes/Data"
# Listing one of these makes macOS ask the user for permission.
GUARDED_FOLDERS = ("Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures")
_PLATFORM = "IOPlatformExpertDevice"
_PATIENCE = 10  # seconds


def program(name: str) -> str:
    """The path of a system program, which a service's PATH, or cron's, may not lead to."""
    folders = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/bin:/usr/sbin:/sbin"])
    return shutil.which(name, path=folders) or name


def mount_table() -> bytes:
    return _output("mount")


def machine_id() -> str:
    found = re.search(rb'"IOPlatformUUID" = "([\w-]+)"', _output("ioreg", "-rd1", "-c", _PLATFORM))
    return found[1].decode() if found else ""


@functools.lru_cache(maxsize=32)
def volume_uuid(mount_point: str, _made_at: object) -> str:
    """`_made_at` keeps two volumes that take turns at one mount point apart in the cache."""
    with contextlib.suppress(ValueError, ExpatError):
        facts: dict[str, Any] = plistlib.loads(_output("diskutil", "info", "-plist", mount_point))
        return str(facts.get("VolumeUUID", ""))
    return ""


def _output(name: str, *arguments: str) -> bytes:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = [program(name), *arguments]
        return subprocess.run(command, input=b"", capture_output=True, timeout=_PATIENCE).stdout
    return b""
