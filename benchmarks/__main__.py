"""Every figure, at each size: `python -m benchmarks [STORES...]`. It prints a Markdown table."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import commands, home, running, year
from .bench import Bench, Figure

_TARGETS_HOLD_AT = 1000


def measure(stores: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        home.build(path := Path(folder).resolve(), stores)
        bench = Bench(path, stores)
        yield from commands.first_scan(bench)
        if stores == _TARGETS_HOLD_AT:
            yield from commands.large_transcript(bench)
        with running.daemon(bench) as pid:
            yield from commands.beside_a_daemon(bench)
            yield from running.rescan(bench)
            yield from running.processor(bench, pid)
            yield from running.latency(bench)
            yield from running.memory(bench, pid)
        yield from year.growth(bench)
        yield from commands.report(bench)


def main() -> int:
    sizes = [int(word) for word in sys.argv[1:]] or [100, 1000, 10_000]
    rows: dict[tuple[str, str], dict[int, str]] = {}
    missed = False
    for stores in sizes:
        for figure in measure(stores):
            is_missed = stores == _TARGETS_HOLD_AT and not figure.is_met
            missed |= is_missed
            cell = figure.measured + " (missed)" * is_missed
            rows.setdefault((figure.what, figure.target), {})[stores] = cell
            print(f"{stores:,} stores: {figure.what}: {cell}", file=sys.stderr)
    header = ["What", f"Target at {_TARGETS_HOLD_AT:,}", *(f"{size:,} stores" for size in sizes)]
    body = ([*key, *(row.get(size, "") for size in sizes)] for key, row in rows.items())
    for cells in [header, ["---"] * len(header), *body]:
        print(f"| {' | '.join(cells)} |")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
