"""What recall's first index of a gigabyte of transcripts costs, and how usable it is meanwhile."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ccmemd.claude.names import encode

from . import home, transcripts
from .bench import PROGRAM, Bench, Figure, at_most, wait_until

_TOTAL = 1_000_000_000
# A transcript's size: most are small, and most bytes are in the large ones.
_SIZES = (*[100_000] * 12, *[600_000] * 5, 2_000_000, 4_000_000, 10_000_000)
_PROJECTS = 40
_NEWEST = "The newest session is about otters."


def first_index() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        bench = Bench(Path(folder).resolve(), _PROJECTS)
        size = _write_transcripts(bench.home)
        bench.command(PROGRAM, "scan")()
        began = time.perf_counter()
        command = [PROGRAM, "recall", "how do we deploy the cache"]
        with subprocess.Popen(command, env=bench.env, stdout=subprocess.DEVNULL) as indexer:
            wait_until((bench.data / "derived/recall.db").exists)
            meanwhile = _seconds_to_find_the_newest(bench)
            _, status, usage = os.wait4(indexer.pid, 0)
        if status:
            raise RuntimeError("recall failed")
        took = time.perf_counter() - began
        on_disk = sum(file.stat().st_size for file in (bench.data / "derived").iterdir())
    yield at_most("First `recall` of 1 GB of transcripts", took, "s", 120)
    yield Figure("Its processor time", f"{usage.ru_utime + usage.ru_stime:.3g} s")
    yield at_most("Its peak memory", usage.ru_maxrss * 1024 / 1e6, "MB", 200)
    yield at_most("Its tables on disk", 100 * on_disk / size, "% of the transcripts", 25)
    yield Figure("Another `recall` meanwhile finds the newest session", f"{meanwhile:.2g} s")


def _write_transcripts(path: Path) -> int:
    """Write them an hour apart, newest first. Returns their size."""
    prose = transcripts.Prose()
    written = 0
    number = 0
    while written < _TOTAL:
        workspace = home.workspace(path, number % _PROJECTS)
        workspace.mkdir(parents=True, exist_ok=True)
        session = prose.uuid()
        file = path / ".claude/projects" / encode(str(workspace)) / f"{session}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        at = time.time() - 3600 * number
        with open(file, "w") as stream:
            size = _SIZES[number % len(_SIZES)]
            stream.writelines(transcripts.lines(prose, workspace, session, at, size))
            if number == 0:
                print(json.dumps({"type": "user", "message": {"content": _NEWEST}}), file=stream)
        os.utime(file, (at, at))
        written += file.stat().st_size
        number += 1
    return written


def _seconds_to_find_the_newest(bench: Bench) -> float:
    began = time.perf_counter()
    page = subprocess.check_output([PROGRAM, "recall", "otters"], env=bench.env, text=True)
    if _NEWEST not in page:
        raise RuntimeError("the newest session was not indexed first")
    return time.perf_counter() - began
