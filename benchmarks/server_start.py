"""How long `ccmemd mcp` takes to answer `initialize`: python -m benchmarks.server_start"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from .bench import PROGRAM, Cost, Figure, median_cost, processor_seconds

_RUNS = 5
_CLIENT = {"name": "benchmark", "version": "1"}
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": _CLIENT}
_REQUEST = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _HELLO})


def first_line_after(command: list[str], home: str) -> Cost:
    """The seconds until it answers, and the CPU seconds of the whole process."""
    began = time.monotonic()
    used = processor_seconds()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env={"HOME": home}) as run:
        assert run.stdin and run.stdout
        print(_REQUEST, file=run.stdin, flush=True)
        if "result" not in run.stdout.readline():
            sys.exit(f"{command[0]} did not answer")
        waited = time.monotonic() - began
    return Cost(waited, processor_seconds() - used)


def first_answer() -> Iterator[Figure]:
    commands = {
        "`mcp` answers `initialize`": [PROGRAM, "mcp"],
        "Importing its SDK": [sys.executable, "-uc", "import mcp.server; print('result'); input()"],
    }
    with tempfile.TemporaryDirectory() as home:
        runs = [[first_line_after(one, home) for one in commands.values()] for _ in range(_RUNS)]
    for name, times in zip(commands, zip(*runs, strict=True), strict=True):
        waited, used = median_cost(times)
        yield Figure(name, f"{waited:.2f} s, {used:.2f} s of CPU")


if __name__ == "__main__":
    for figure in first_answer():
        print(f"{figure.what}: {figure.measured} (medians of {_RUNS})")
