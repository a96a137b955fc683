"""Which sessions are running. The client keeps `sessions/<pid>.json` meanwhile."""

import contextlib
import glob
import os
import time
from collections.abc import Iterable

from ..disk import system
from ..text.times import DAY
from . import jsonl
from .files import read_regular


def of_running_sessions(root: str, transcripts: Iterable[str]) -> set[str]:
    """Those of a root's transcripts whose session is running, or may be.

    A crash leaves the client's file behind, so its process is looked for. That cannot be done for
    one in a container or on another machine, which counts until it has been silent for a day.
    """
    by_name = {os.path.basename(path): path for path in transcripts}
    running = set()
    for file in glob.glob(f"{glob.escape(root)}/sessions/[1-9]*.json"):
        with contextlib.suppress(OSError, ValueError, OverflowError):
            record = jsonl.parse(read_regular(file))
            transcript = by_name.get(f"{record.get('sessionId')}.jsonl")
            if transcript is None:
                continue
            if _is_out_of_sight(record.get("pidDomain")):
                last_sign = max(os.path.getmtime(file), os.path.getmtime(transcript))
                is_running = time.time() - last_sign < DAY
            else:
                is_running = _exists(int(os.path.basename(file).removesuffix(".json")))
            if is_running:
                running.add(transcript)
    return running


def _is_out_of_sight(domain: object) -> bool:
    return str(domain).startswith("linux:") and domain != system.pid_domain()


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:  # it runs as another user
        return True
    return True
