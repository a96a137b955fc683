"""What a running daemon costs, and how soon it knows. It reads /proc, so it needs Linux."""

import contextlib
import os
import re
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from . import home
from .bench import GRACE, PROGRAM, Bench, Figure, against, at_most, side_by_side, timed, wait_until

_EVENTS = 100_000


@contextlib.contextmanager
def daemon(bench: Bench) -> Iterator[int]:
    command = [bench.program, "run"]
    with subprocess.Popen(command, env=bench.env, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: bench.daemon_state().get("watching"))
            yield process.pid
        finally:
            process.terminate()


def rescan(bench: Bench) -> Iterator[Figure]:
    def one_pass() -> None:
        begun = bench.daemon_state()["scans_begun"]
        (bench.data / "daemon.fifo").write_bytes(b"!")
        wait_until(lambda: bench.daemon_state().get("scans_ended", begun) != begun)

    took = side_by_side({"find": bench.find(), "rescan": one_pass}, 15)
    yield against("Quiet rescan", took["rescan"], took["find"], "`find`")


def latency(bench: Bench) -> Iterator[Figure]:
    alive = [number for number in range(bench.stores) if not home.is_gone(number)]
    uri = f"file:{bench.data}/index.db?mode=ro"
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as index:

        def until(number: int, action: Callable[[], object], condition: str) -> float:
            query = f"SELECT 1 FROM stores WHERE folder = ? AND {condition}"
            folder = (str(home.store(bench.home, number)),)
            action()
            return timed(lambda: wait_until(lambda: index.execute(query, folder).fetchall()))

        def save(turn: int) -> float:
            number = alive[turn % len(alive)]
            note = home.store(bench.home, number) / f"new-{turn}.md"
            temporary = note.with_name(f"{note.name}.tmp.1.a")
            temporary.write_text(f"turn {turn}")
            seen = (
                f"id IN (SELECT store_id FROM files WHERE store_id = id AND path = '{note.name}')"
            )
            return until(number, lambda: temporary.rename(note), seen)

        def lose(turn: int, number: int) -> float:
            workspace = home.workspace(bench.home, number)
            if turn % 3 == 0:
                return until(number, workspace.rmdir, "status = 'ORPHANED'")
            parent = workspace.parent if turn % 3 == 1 else bench.home
            return until(number, lambda: workspace.rename(parent / f"m{turn}"), "reason = 'moved'")

        yield at_most("Note saved, p99", _p99([save(turn) for turn in range(200)]), "s", 0.5)
        losses = [lose(turn, number) for turn, number in enumerate(alive[-60:])]
        yield at_most("Workspace deleted or moved, p99", _p99(losses), "s", 1.5)


def processor(bench: Bench, pid: int) -> Iterator[Figure]:
    transcript = next(home.store(bench.home, 0).parent.glob("*.jsonl"))

    def append_for(seconds: int) -> None:
        for _ in range(20 * seconds):
            with open(transcript, "a") as stream:
                stream.write('{"type":"progress"}\n')
            time.sleep(0.05)

    def share(action: Callable[[], object]) -> float:
        before = _processor_seconds(pid)
        seconds = timed(action)
        return 100 * (_processor_seconds(pid) - before) / seconds

    time.sleep(GRACE + 1)
    yield at_most("Idle", share(lambda: time.sleep(20)), "% of a core", 0.1)
    yield at_most("Transcript appended 20 times a second", share(lambda: append_for(10)), "%", 2)


def memory(bench: Bench, pid: int) -> Iterator[Figure]:
    """Each save is four events: the temp file's creation, its close, and both ends of a rename."""
    sizes = [_resident_megabytes(pid)]
    for turn in range(_EVENTS // 4):
        note = home.store(bench.home, turn // 10 % bench.stores) / f"note-{turn % 10}.md"
        temporary = note.with_name(f"{note.name}.tmp.1.a")
        temporary.write_text(f"turn {turn}")
        temporary.rename(note)
        time.sleep(0.001)
        if (turn + 1) % (_EVENTS // 8) == 0:
            bench.command(PROGRAM, "scan")()
            sizes.append(_resident_megabytes(pid))
    yield at_most("Daemon memory", sizes[0], "MB", 90)
    yield at_most(f"After {_EVENTS:,} events", sizes[-1], "MB", 90)
    yield at_most("Growth in their second half", sizes[-1] - sizes[-2], "MB", 2)


def _p99(samples: list[float]) -> float:
    return sorted(samples)[int(0.99 * len(samples) - 1e-9)]


def _processor_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def _resident_megabytes(pid: int) -> float:
    pages = int(re.findall(r"\d+", Path(f"/proc/{pid}/statm").read_text())[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6
