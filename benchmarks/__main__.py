"""Figures as Markdown: `python -m benchmarks [STORES...] [--only GROUP...] [--beside COMMIT]`."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from . import (
    commands,
    comparison,
    earlier_commit,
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
from .bench import PROGRAM, Bench, Figure, print_markdown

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
def _scanned_home(stores: int, program: str = PROGRAM) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        path = Path(folder).resolve()
        home.build(path, stores)
        bench = Bench(path, stores, program)
        bench.command(program, "scan")()
        yield bench


def main() -> int:
    groups = (*_GROUPS, "shapes")
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("stores", nargs="*", type=int, default=_SIZES, help="default: 100 1000")
    parser.add_argument("--only", nargs="+", choices=groups, metavar="GROUP", help="of %(choices)s")
    parser.add_argument("--beside", metavar="COMMIT", help="compare with an earlier commit instead")
    arguments = parser.parse_args()
    if arguments.beside is None:
        return 0 if _print_tables(arguments.stores, arguments.only or groups) else 1
    compared = arguments.only or comparison.GROUPS
    if not set(compared).issubset(comparison.GROUPS):
        parser.error(f"with --beside, the groups are {', '.join(comparison.GROUPS)}")
    try:
        return 0 if _print_comparisons(arguments.stores, compared, arguments.beside) else 1
    except earlier_commit.UnusableCommit as error:
        parser.error(str(error))


def _print_comparisons(sizes: Sequence[int], groups: Collection[str], commit: str) -> bool:
    """Print a table for each size. True if nothing is too much slower than in that commit."""
    are_all_met = True
    with earlier_commit.installed(commit) as program:
        for stores in sizes:
            with _scanned_home(stores, program) as earlier, _scanned_home(stores) as current:
                are_all_met &= comparison.print_table(earlier, current, commit, groups)
            print()
    return are_all_met


def _print_tables(sizes: Sequence[int], groups: Collection[str]) -> bool:
    """Print the figures of this checkout. True if all targets are met."""
    by_stores = set(groups).intersection(_GROUPS)
    are_all_met = _print_table(sizes, by_stores) if by_stores else True
    if "shapes" in groups:
        print()
        are_all_met &= shapes.print_table()
    return are_all_met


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
    print_markdown(header, body)
    return not missed


if __name__ == "__main__":
    sys.exit(main())
