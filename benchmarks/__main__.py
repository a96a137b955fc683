"""Every figure as a Markdown table: `python -m benchmarks [STORES...] [--only GROUP...]`."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from . import (
    commands,
    guards,
    home,
    mirror,
    recall_first_index,
    review,
    running,
    server_start,
    shapes,
    year,
)
from .bench import PROGRAM, Bench, Figure

_TARGETS_HOLD_AT = 1000
_SIZES = (100, _TARGETS_HOLD_AT)


def _in_one_home(stores: int, groups: Collection[str]) -> Iterator[Figure]:
    with _scanned_home(stores) as bench:
        if "first-scan" in groups:
            yield from commands.first_scan(bench)
        if "no-daemon" in groups:
            yield from commands.without_a_daemon(bench)
        if "transcript" in groups and stores == _TARGETS_HOLD_AT:
            yield from commands.large_transcript(bench)
        if "first-recall" in groups and stores == _TARGETS_HOLD_AT:
            yield from recall_first_index.first_index()
        if "guards" in groups:
            yield from guards.guarded_writes(bench)
        if "mcp" in groups:
            yield from server_start.first_answer()
        with running.daemon(bench) as pid:
            if "commands" in groups:
                yield from commands.beside_a_daemon(bench)
            if "rescan" in groups:
                yield from running.rescan(bench)
            if "daemon" in groups:
                yield from running.processor(bench, pid)
                yield from running.latency(bench)
                yield from running.memory(bench, pid)
        if "year" in groups:
            yield from year.growth(bench)
        if "report" in groups:
            yield from commands.report(bench)


def _review(bench: Bench) -> Iterator[Figure]:
    with running.daemon(bench):
        yield from review.week_of_changes(bench)


# These would disturb the other figures, and be disturbed by them.
_IN_OWN_HOME: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "review": _review,
    "mirror": mirror.mirror,
}
_GROUPS = (
    *("first-scan", "no-daemon", "transcript", "guards", "mcp", "commands", "rescan", "daemon"),
    *("first-recall", "year", "report", *_IN_OWN_HOME),
)


def measure(stores: int, groups: Collection[str]) -> Iterator[Figure]:
    if set(groups) - _IN_OWN_HOME.keys():
        yield from _in_one_home(stores, groups)
    for group, figures in _IN_OWN_HOME.items():
        if group in groups:
            with _scanned_home(stores) as bench:
                yield from figures(bench)


@contextlib.contextmanager
def _scanned_home(stores: int) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        path = Path(folder).resolve()
        home.build(path, stores)
        bench = Bench(path, stores)
        bench.command(PROGRAM, "scan")()
        yield bench


def main() -> int:
    groups = (*_GROUPS, "shapes")
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("stores", nargs="*", type=int, default=_SIZES, help="default: 100 1000")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    arguments = parser.parse_args()
    by_stores = set(arguments.only).intersection(_GROUPS)
    are_all_met = _print_table(arguments.stores, by_stores) if by_stores else True
    if "shapes" in arguments.only:
        print()
        are_all_met &= shapes.print_table()
    return 0 if are_all_met else 1


def _print_table(sizes: Sequence[int], groups: Collection[str]) -> bool:
    """Measure and print the figures that depend on the number of stores. True if all are met."""
    rows: dict[tuple[str, str], dict[int, str]] = {}
    missed = False
    for stores in sizes:
        for figure in measure(stores, groups):
            is_missed = stores == _TARGETS_HOLD_AT and not figure.is_met
            missed |= is_missed
            cell = f"{figure.measured} (missed)" if is_missed else figure.measured
            rows.setdefault((figure.what, figure.target), {})[stores] = cell
            print(f"{stores:,} stores: {figure.what}: {cell}", file=sys.stderr)
    header = ["What", f"Target at {_TARGETS_HOLD_AT:,}", *(f"{size:,} stores" for size in sizes)]
    body = ([*key, *(row.get(size, "") for size in sizes)] for key, row in rows.items())
    for cells in [header, ["---"] * len(header), *body]:
        print(f"| {' | '.join(cells)} |")
    return not missed


if __name__ == "__main__":
    sys.exit(main())
