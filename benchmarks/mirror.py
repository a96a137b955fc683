"""What a run of the mirror costs, and how soon an edit leaves: `python -m benchmarks.mirror`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ccmemd.claude.names import encode

from . import home, running
from .bench import PROGRAM, Bench, Figure, at_most, processor_seconds, side_by_side, timed


def mirror(bench: Bench) -> Iterator[Figure]:
    """No daemon may be running. It stops the mirror afterwards."""
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        remote = Path(folder, "memory.git")
        other = Bench(Path(folder).resolve() / "other", 1)
        home.workspace(other.home, 0).mkdir(parents=True)
        for one in (bench, other):
            mirror_everything(one, remote)
        _send_a_project_that_will_wait(other)
        run = bench.command(PROGRAM, "mirror", "run")
        yield Figure("First mirror run", f"{timed(run):.3g} s")
        before = processor_seconds()
        took = side_by_side({"run": run}, 5)["run"]
        yield at_most("Mirror run with nothing to do", took, "s", 1)
        yield Figure("The same, processor time", f"{(processor_seconds() - before) / 6:.3g} s")
        with running.daemon(bench), running.daemon(other):
            slowest = max(_until_pushed(bench, remote, number) for number in range(3))
        yield at_most("From an edit to the mirror's repository, slowest of 3", slowest, "s", 10)
        bench.command(PROGRAM, "mirror", "stop", "--yes")()


def mirror_everything(bench: Bench, remote: Path) -> None:
    """Have every project mirrored to a repository, which is made if need be. Nothing is sent."""
    bench.command("git", "init", "--bare", remote)()
    bench.command(bench.program, "mirror", "init", remote, "--yes")()
    bench.command(bench.program, "mirror", "add", "--all", "--yes")()


def _send_a_project_that_will_wait(other: Bench) -> None:
    workspace = other.home / "never-cloned"
    other.command("git", "init", workspace)()
    other.command("git", "-C", workspace, "remote", "add", "origin", "git@example.com:waits")()
    store = other.home / ".claude/projects" / encode(str(workspace)) / "memory"
    store.mkdir(parents=True)
    (store / "note.md").write_text("A note.\n")
    other.command(PROGRAM, "mirror", "run")()


def _until_pushed(bench: Bench, remote: Path, number: int) -> float:
    began = time.monotonic()
    text = f"Edit number {number} for the mirror."
    (home.store(bench.home, 0) / "mirrored.md").write_text(f"{text}\n")
    search = ["git", "-C", str(remote), "grep", "-qF", text, "HEAD", "--", "stores/my-app0-*"]
    while subprocess.run(search, env=bench.env, check=False).returncode:
        if time.monotonic() - began > 120:
            raise TimeoutError("the edit did not reach the repository")
        time.sleep(0.2)
    return time.monotonic() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="ccmemd") as made:
        path = Path(made).resolve()
        stores = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
        home.build(path, stores)
        for figure in mirror(Bench(path, stores)):
            print(*filter(None, figure[:3]), sep=" | ", flush=True)
