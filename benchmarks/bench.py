"""One benchmark home, and the means to time things in it."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

PROGRAM = str(Path(sys.executable).with_name("ccmemd"))
# With a short grace, the first scan's notice is out before the daemon is measured at rest.
GRACE = 5
_CONFIG = f'[notify]\ndesktop = false\ncommand = ["true"]\ngrace = "{GRACE}s"\n'


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""
    is_met: bool = True


class Cost(NamedTuple):
    """In seconds."""

    waited: float
    processor: float


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def against(
    what: str, seconds: float, base: float, base_name: str, most: float | None = None
) -> Figure:
    """A time, and its ratio to another. Without `most` it has no target."""
    ratio = seconds / base
    measured = f"{milliseconds(seconds)}, {ratio:.2f}×"
    if most is None:
        return Figure(what, f"{measured} {base_name}")
    return Figure(what, measured, f"≤ {most:g}× {base_name}", ratio <= most)


def at_most(what: str, value: float, unit: str, most: float) -> Figure:
    return Figure(what, f"{value:.3g} {unit}", f"≤ {most:g} {unit}", value <= most)


class Bench:
    def __init__(self, home: Path, stores: int, program: str = PROGRAM) -> None:
        self.home = home
        self.stores = stores
        self.program = program
        self.data = home / ".local/share/ccmemd"
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        config = home / ".config/ccmemd"
        config.mkdir(parents=True)
        (config / "config.toml").write_text(_CONFIG)

    def command(self, *words: object, stdin: bytes = b"") -> Callable[[], object]:
        arguments = [str(word) for word in words]
        # Not into a pipe: reading find's long output would be counted as find's time.
        options: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        return lambda: subprocess.run(
            arguments, env=self.env, cwd=self.home, input=stdin, check=True, **options
        )

    def find(self) -> Callable[[], object]:
        return self.command("find", self.home / ".claude/projects", "-printf", r"%s %T@ %p\n")

    def daemon_state(self) -> dict[str, object]:
        try:
            return dict(json.loads((self.data / "daemon.lock").read_text()))
        except (OSError, ValueError):
            return {}


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def processor_seconds() -> float:
    """The processor time of all the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(action: Callable[[], object]) -> Cost:
    before = processor_seconds()
    waited = timed(action)
    return Cost(waited, processor_seconds() - before)


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.waited for cost in costs),
        statistics.median(cost.processor for cost in costs),
    )


def side_by_side(actions: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Medians. The actions take turns, so that a busy moment costs each the same."""
    for action in actions.values():
        action()
    runs = [{name: timed(action) for name, action in actions.items()} for _ in range(rounds)]
    return {name: statistics.median(run[name] for run in runs) for name in actions}


def wait_until(condition: Callable[[], object], seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the daemon did not get there")
        time.sleep(0.002)


def print_markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")
