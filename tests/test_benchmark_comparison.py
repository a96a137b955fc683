"""The benchmark's comparison with an earlier commit."""

import subprocess
import sys

import pytest

from benchmarks import comparison
from benchmarks.bench import Bench, Cost
from tests.support.home import CHECKOUT


def test_the_versions_alternate_and_each_gets_the_median_of_its_own_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "_SECONDS_FOR_A_ROW", 0)
    pair = comparison.Pair(Bench(tmp_path / "a", 1, "old"), Bench(tmp_path / "b", 1, "new"))
    seconds = {"old": iter([1, 9, 2]), "new": iter([4, 3, 50])}
    order = []

    def trial(bench):
        order.append(bench.program)
        return Cost(next(seconds[bench.program]), 1)

    row = comparison.in_turns(pair, "`status`", trial, fewest_rounds=3)
    assert order == ["old", "new", "new", "old", "old", "new"]
    assert row.cells() == ["`status`", "2,000 ms", "4,000 ms", "2.00× (missed)", "1.00×"]


@pytest.mark.parametrize(("seconds", "is_met"), [(0.5, True), (1.09, True), (1.11, False)])
def test_more_than_a_tenth_slower_is_a_miss(seconds, is_met):
    assert comparison.Row("`status`", Cost(1, 1), Cost(seconds, 1)).is_met is is_met


@pytest.mark.parametrize("name", ["no-such-commit", "--list", ""])
def test_a_name_that_is_no_commit_is_refused(name):
    command = [sys.executable, "-m", "benchmarks", "1", f"--beside={name}"]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert f"{name!r} is no commit of this clone" in done.stderr
