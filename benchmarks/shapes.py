"""Texts on which a careless algorithm is quadratic or worse: `python -m benchmarks.shapes`."""

import itertools
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from . import home
from .bench import PROGRAM, Bench, processor_seconds

_FACTOR = 10

Command = Callable[[], object]


class Shape(NamedTuple):
    what: str
    kilobytes: int  # at 1×
    prepare: Callable[[Path, int], Command]  # given an empty folder and a size in bytes


def _repeated(piece: str, size: int) -> str:
    """The piece again and again until the text has this size, with a new number for each {n}."""
    pieces = []
    for number in itertools.count():
        pieces.append(piece.format(n=number))
        size -= len(pieces[-1].encode())
        if size <= 0:
            break
    return "".join(pieces)


def _scanned_home(folder: Path) -> Bench:
    home.build(folder, stores=1)
    bench = Bench(folder, 1)
    bench.command(PROGRAM, "scan")()
    return bench


def _save(bench: Bench, file: str, text: str) -> None:
    (home.store(bench.home, 0) / file).write_text(text)


def _reworded_list(file: str, folder: Path, size: int) -> Command:
    """One machine rewords every item while the other adds a line."""
    remote = folder / "memory.git"
    one = _scanned_home(folder / "one")
    other = _scanned_home(folder / "other")
    one.command("git", "init", "--bare", remote)()
    items = _repeated("- item {n} is old\n\n", size)
    for bench in (one, other):
        _save(bench, file, f"# List\n\n{items}End.\n")
        bench.command(PROGRAM, "mirror", "init", remote, "--name", bench.home.name, "--yes")()
        bench.command(PROGRAM, "mirror", "add", home.workspace(bench.home, 0), "--yes")()
        bench.command(PROGRAM, "mirror", "run")()
    _save(one, file, f"# List\n\n{items.replace('old', 'new')}End.\n")
    one.command(PROGRAM, "mirror", "run")()
    _save(other, file, f"# List\n\n{items}End.\n\nAdded.\n")

    def merge() -> None:
        other.command(PROGRAM, "mirror", "run")()
        merged = (home.store(other.home, 0) / file).read_text()
        if "is old" in merged or "Added." not in merged:
            raise RuntimeError(f"{file} was not merged")

    return merge


def _one_file(file: str, piece: str, command: str) -> Callable[[Path, int], Command]:
    """A command that is the first to see a file which consists of one piece, repeated."""

    def prepare(folder: Path, size: int) -> Command:
        bench = _scanned_home(folder)
        (home.workspace(folder, 0) / "src").mkdir()
        _save(bench, file, _repeated(piece, size) + "\n")
        return bench.command(PROGRAM, command)

    return prepare


def _relink_of_headings(folder: Path, size: int) -> Command:
    home.build(folder, stores=2)
    for number in (0, 1):
        headings = _repeated(f"## Topic {{n}} of store {number}\n", size)
        (home.store(folder, number) / "MEMORY.md").write_text(headings)
    bench = Bench(folder, 2)
    bench.command(PROGRAM, "scan")()
    old = home.workspace(folder, 0)
    old.rmdir()
    return bench.command(PROGRAM, "relink", old, "--to", home.workspace(folder, 1), "--yes")


def _diff_of_passwords(folder: Path, size: int) -> Command:
    bench = _scanned_home(folder)
    for ending in ("\n", "x1\n"):
        _save(bench, "note-1.md", _repeated("password=", size) + ending)
        bench.command(PROGRAM, "scan")()
    return bench.command(PROGRAM, "diff", home.workspace(folder, 0), "note-1.md")


SHAPES = (
    Shape(
        "`mirror run` merges a note with every item reworded",
        11,
        lambda folder, size: _reworded_list("list.md", folder, size),
    ),
    Shape(
        "The same in MEMORY.md",
        11,
        lambda folder, size: _reworded_list("MEMORY.md", folder, size),
    ),
    Shape(
        "`check` of one line of cited paths",
        100,
        _one_file("note-1.md", "see `src/mod{n}.py` and ", "check"),
    ),
    Shape(
        "`status` of a MEMORY.md with fences inside comments",
        100,
        _one_file("MEMORY.md", "<!--\n```\n-->\n", "status"),
    ),
    Shape(
        "`status` of a MEMORY.md that is one line of links",
        100,
        _one_file("MEMORY.md", "[a](n{n}.md) [b](note-1.md) ", "status"),
    ),
    Shape("`relink` merges two MEMORY.md of headings", 100, _relink_of_headings),
    Shape("`diff` of a note that repeats `password=`", 300, _diff_of_passwords),
)


def _seconds(shape: Shape, factor: int) -> float:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        command = shape.prepare(Path(folder).resolve(), 1000 * shape.kilobytes * factor)
        before = processor_seconds()
        command()
        return processor_seconds() - before


def _rows(shapes: Collection[Shape]) -> Iterator[tuple[str, bool]]:
    """Each shape's row of the table, and whether its time grows no faster than its size."""
    for shape in shapes:
        small = _seconds(shape, 1)
        large = _seconds(shape, _FACTOR)
        is_met = large <= _FACTOR * small
        growth = f"{large / small:.1f}×" if is_met else f"{large / small:.1f}× (missed)"
        cells = [shape.what, f"{shape.kilobytes} KB", f"{small:.2f} s", f"{large:.2f} s", growth]
        yield f"| {' | '.join(cells)} |", is_met


def print_table(shapes: Collection[Shape] = SHAPES) -> bool:
    """Measure and print each shape. True if no time grew faster than the size."""
    print("| What | Size at 1× | 1× | 10× | Growth |\n| --- | --- | --- | --- | --- |")
    are_all_met = True
    for row, is_met in _rows(shapes):
        print(row, flush=True)
        are_all_met &= is_met
    return are_all_met


if __name__ == "__main__":
    sys.exit(0 if print_table() else 1)
