"""How long the commands take, as whole processes."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL

from . import history, home, recall_speed, transcripts
from .bench import PROGRAM, Bench, Figure, against, at_most, milliseconds, side_by_side, timed

_LARGE = 500_000_000
_CLAUDEPATH = (
    "import claudepath.cli as cli; cli.check_latest_version = lambda: None; cli.main()"  # offline
)


def first_scan(bench: Bench) -> Iterator[Figure]:
    scans = []
    finds = []
    for _ in range(5):
        shutil.rmtree(bench.data, ignore_errors=True)
        finds.append(side_by_side({"": bench.find()}, 3)[""])
        scans.append(timed(bench.command(PROGRAM, "scan")))
    yield against("First scan", statistics.median(scans), statistics.median(finds), "`find`")


def without_a_daemon(bench: Bench) -> Iterator[Figure]:
    """`status` then makes a quiet rescan itself."""
    took = side_by_side({"status": bench.command(PROGRAM, "status")}, 9)
    yield Figure("`status` with no daemon", milliseconds(took["status"]))


def beside_a_daemon(bench: Bench) -> Iterator[Figure]:
    session = json.dumps({"cwd": str(home.workspace(bench.home, 0)), "source": "startup"})
    took = side_by_side(
        {
            "find": bench.find(),
            "import": bench.command(sys.executable, "-c", "import typer, sqlite3"),
            "claudepath": bench.command(sys.executable, "-c", _CLAUDEPATH, "list"),
            "status": bench.command(PROGRAM, "status"),
            "hook": bench.command(PROGRAM, "hook", stdin=session.encode()),
            "inventory": bench.command(PROGRAM, "inventory"),
            "json": bench.command(PROGRAM, "inventory", "--json"),
            "search": bench.command(PROGRAM, "search", "deploy", "cache"),
        },
        rounds=15,
    )
    yield Figure("`find`", milliseconds(took["find"]))
    yield Figure("The import", milliseconds(took["import"]))
    yield against("`status`", took["status"], took["import"], "the import", 2)
    yield against("`status`, to a peer", took["status"], took["claudepath"], "`claudepath list`", 1)
    yield against("`hook`", took["hook"], took["import"], "the import", 1)
    yield against("`inventory --json`", took["json"], took["find"], "`find`", 3)
    yield against("`inventory`", took["inventory"], took["find"], "`find`", 4)
    yield against("`search`", took["search"], took["status"], "`status`", 3)
    yield from recall_speed.by_words(bench)


def large_transcript(bench: Bench) -> Iterator[Figure]:
    """In a home of its own, so that the figure is the transcript's alone."""
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        path = Path(folder).resolve()
        home.build(path, 1)
        transcript = next(home.store(path, 0).parent.glob("*.jsonl"))
        workspace = home.workspace(path, 0)
        lines = transcripts.lines(
            transcripts.Prose(), workspace, transcript.stem, time.time(), _LARGE
        )
        with open(transcript, "w") as stream:
            stream.writelines(lines)
        peaks = []
        for words in (["sessions"], ["recall", "deploy"], ["sync", "--all", "--dry-run"]):
            environment = bench.env | {"HOME": str(path)}
            with subprocess.Popen([PROGRAM, *words], env=environment, stdout=DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise RuntimeError(f"{words[0]} failed")
            peaks.append(usage.ru_maxrss * 1024 / 1e6)
    yield at_most("Peak memory on a 500 MB transcript", max(peaks), "MB", 150)


def report(bench: Bench) -> Iterator[Figure]:
    history.add(bench.home)
    page = bench.home / "report.html"
    action = bench.command(PROGRAM, "report", "--cached", "--since", "730d", "-o", page)
    yield at_most("HTML `report` of two years", side_by_side({"": action}, 3)[""], "s", 2)
