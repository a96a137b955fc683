"""How well and how fast `tidy` finds lost workspaces: `python -m benchmarks.tidy [--tuning]`.

The thresholds were set on the tuning seeds. Only `--tuning` lists the mistakes, so that the other
seeds stay unseen.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from .bench import PROGRAM, Bench, side_by_side, timed
from .tidy_home import CASES, Generator, Lost

TUNING = range(5)
HELD_OUT = range(100, 110)
_FOLDERS = 100_000


class Suggestion(NamedTuple):
    lost: Lost
    to: str | None
    why: str

    @property
    def is_found(self) -> bool:
        return self.to is not None and self.to == self.lost.went_to

    @property
    def is_wrong(self) -> bool:
        return self.to is not None and self.to != self.lost.went_to


def suggestions(seed: int) -> list[Suggestion]:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        home = Path(folder).resolve() / "ada"
        lost = Generator(home, seed).build()
        command = [PROGRAM, "tidy", "--json", "--search-for", "1m"]
        listed = json.loads(subprocess.check_output(command, env=Bench(home, len(lost)).env))
    rows = {row["store"]: row for row in listed}
    return [Suggestion(one, rows[one.store]["to"], rows[one.store]["why"]) for one in lost]


def print_accuracy(results: list[Suggestion]) -> None:
    print("| Case | Stores | To be found | Found | Wrong |\n|---|---|---|---|---|")
    for case in [*CASES, "All"]:
        some = [one for one in results if case in (one.lost.case, "All")]
        findable = sum(one.lost.went_to is not None for one in some)
        found = sum(one.is_found for one in some)
        wrong = sum(one.is_wrong for one in some)
        share = f"{found} ({found / findable:.1%})" if findable else ""
        print(f"| {case} | {len(some)} | {findable} | {share} | {wrong} |")


def print_times() -> None:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        home = Path(folder).resolve() / "ada"
        generator = Generator(home, HELD_OUT[0])
        bench = Bench(home, len(generator.build()))
        generator.pad(_FOLDERS)
        stopped = []

        def tidy() -> None:
            done = subprocess.run([PROGRAM, "tidy"], env=bench.env, capture_output=True, check=True)
            stopped.append(b"stopped early" in done.stderr)

        first = timed(tidy)
        times = side_by_side({"tidy": tidy, "find": bench.command("find", home, "-type", "d")}, 5)
    print(f"{_FOLDERS:,} folders: {first:.1f} s with no index, then {times['tidy']:.1f} s.")
    print(f"`find` takes {times['find']:.1f} s. Stopped early: {sum(stopped)} of {len(stopped)}.")


def main() -> None:
    is_tuning = "--tuning" in sys.argv
    results = [one for seed in (TUNING if is_tuning else HELD_OUT) for one in suggestions(seed)]
    print_accuracy(results)
    if is_tuning:
        print(*(one for one in results if one.to != one.lost.went_to), sep="\n")
    else:
        print_times()


if __name__ == "__main__":
    main()
