"""What people wait on, timed in an earlier commit and in this checkout, in two equal homes."""

import json
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from . import history, home, mirror, review, running, server_start
from .bench import GRACE, Bench, Cost, cost_of, median_cost, milliseconds, print_markdown
from .recall_speed import QUESTION

_MOST_RATIO = 1.1
# A short command needs many rounds for a steady median, and a long one can afford few.
_SECONDS_FOR_A_ROW = 6
_FEWEST_ROUNDS = 3
_SETTLING = 0.3  # seconds in which the daemon takes in a saved note

Trial = Callable[[Bench], Cost]


class Pair(NamedTuple):
    earlier: Bench
    current: Bench


class Row(NamedTuple):
    what: str
    earlier: Cost
    current: Cost

    @property
    def is_met(self) -> bool:
        return self.current.waited <= _MOST_RATIO * self.earlier.waited

    def cells(self) -> list[str]:
        ratio = f"{self.current.waited / self.earlier.waited:.2f}×"
        return [
            self.what,
            milliseconds(self.earlier.waited),
            milliseconds(self.current.waited),
            ratio if self.is_met else f"{ratio} (missed)",
            f"{self.current.processor / self.earlier.processor:.2f}×",
        ]


def in_turns(pair: Pair, what: str, trial: Trial, fewest_rounds: int = _FEWEST_ROUNDS) -> Row:
    """The median costs. The versions alternate in going first, so the machine's drift cancels."""
    costs: dict[Bench, list[Cost]] = {bench: [] for bench in pair}
    order = list(pair)
    deadline = time.monotonic() + _SECONDS_FOR_A_ROW
    while len(costs[pair.current]) < fewest_rounds or time.monotonic() < deadline:
        for bench in order:
            costs[bench].append(trial(bench))
        order.reverse()
    return Row(what, median_cost(costs[pair.earlier]), median_cost(costs[pair.current]))


def _repeated(pair: Pair, what: str, trial: Trial) -> Row:
    """After a run that is not counted, since it builds tables and compiles modules."""
    for bench in pair:
        trial(bench)
    return in_turns(pair, what, trial)


def _command(*words: str) -> Trial:
    return lambda bench: cost_of(bench.command(bench.program, *words))


def _show(number: int) -> Trial:
    return lambda bench: _command("show", str(home.workspace(bench.home, number)))(bench)


def _first_status(bench: Bench) -> Cost:
    shutil.rmtree(bench.data)
    return _command("status")(bench)


def _first_time(*words: str) -> Trial:
    """A command whose every run finds the data folder as its first did, without what it keeps."""

    def trial(bench: Bench) -> Cost:
        saved = bench.home / f"data-before-{words[0]}"
        if saved.exists():
            shutil.rmtree(bench.data)
            shutil.copytree(saved, bench.data)
        else:
            shutil.copytree(bench.data, saved)
        return _command(*words)(bench)

    return trial


def _session_start(bench: Bench) -> Cost:
    session = str(uuid.uuid4())
    event = {
        "hook_event_name": "SessionStart",
        "source": "startup",
        "session_id": session,
        "cwd": str(home.workspace(bench.home, 0)),
        "transcript_path": str(home.store(bench.home, 0).with_name(f"{session}.jsonl")),
    }
    return cost_of(bench.command(bench.program, "hook", stdin=json.dumps(event).encode()))


def _start_after_a_change(bench: Bench) -> Cost:
    with open(home.store(bench.home, 0) / "MEMORY.md", "a") as entries:
        entries.write(f"- Ticket {uuid.uuid4().hex[:8]}\n")
    time.sleep(_SETTLING)
    return _session_start(bench)


def _mirror_an_edit(bench: Bench) -> Cost:
    (home.store(bench.home, 0) / "mirrored.md").write_text(f"Edited at {time.time()}.\n")
    return _command("mirror", "run")(bench)


def _first_scan(pair: Pair) -> Iterator[Row]:
    yield in_turns(pair, "The first `status`, with no index", _first_status)


def _without_a_daemon(pair: Pair) -> Iterator[Row]:
    yield _repeated(pair, "`status` with no daemon", _command("status"))
    yield in_turns(pair, "The first `check`", _first_time("check"), fewest_rounds=1)


def _first_recall(pair: Pair) -> Iterator[Row]:
    yield in_turns(pair, "The first `search`", _first_time("search", "deploy"))
    yield in_turns(pair, "The first `sessions`", _first_time("sessions"), fewest_rounds=1)
    yield in_turns(pair, "The first `recall`", _first_time("recall", QUESTION), fewest_rounds=1)


def _server_start(pair: Pair) -> Iterator[Row]:
    def trial(bench: Bench) -> Cost:
        return server_start.first_line_after([bench.program, "mcp"], str(bench.home))

    yield _repeated(pair, "`mcp` answers `initialize`", trial)


def _beside_a_daemon(pair: Pair) -> Iterator[Row]:
    gone = next(filter(home.is_gone, range(pair.current.stores)), 0)
    trials = {
        "`--help`": _command("--help"),
        "`status`": _command("status"),
        "`hook` at a start": _session_start,
        "`hook` at the first start after a change": _start_after_a_change,
        "`inventory`": _command("inventory"),
        "`show`": _show(0),
        "`show` of an orphan": _show(gone),
        "`search`": _command("search", "deploy", "cache"),
        "`recall`": _command("recall", QUESTION),
        "`sessions`": _command("sessions"),
        "`check`": _command("check"),
        "`tidy`": _command("tidy"),
        "`log`": _command("log"),
    }
    with running.daemon(pair.earlier), running.daemon(pair.current):
        time.sleep(GRACE + 1)
        for what, trial in trials.items():
            yield _repeated(pair, what, trial)


def _review(pair: Pair) -> Iterator[Row]:
    with running.daemon(pair.earlier), running.daemon(pair.current):
        for bench in pair:
            review.play_a_week(bench)
        yield _repeated(pair, "`review` of two changes a store", _command("review"))


def _mirror(pair: Pair) -> Iterator[Row]:
    for bench in pair:
        mirror.mirror_everything(bench, bench.home / "memory.git")
    yield _repeated(pair, "Mirror run with nothing to do", _command("mirror", "run"))
    yield _repeated(pair, "Mirror run with an edit", _mirror_an_edit)


def _report(pair: Pair) -> Iterator[Row]:
    for bench in pair:
        history.add(bench.home)
    words = ("report", "--cached", "--since", "730d")
    yield _repeated(pair, "`report` of two years", _command(*words))
    yield _repeated(pair, "The same as HTML", _command(*words, "-o", "report.html"))


# In this order: the first three need an index that has only been scanned, and the last three
# change the homes.
GROUPS: dict[str, Callable[[Pair], Iterator[Row]]] = {
    "first-scan": _first_scan,
    "no-daemon": _without_a_daemon,
    "first-recall": _first_recall,
    "mcp": _server_start,
    "commands": _beside_a_daemon,
    "report": _report,
    "review": _review,
    "mirror": _mirror,
}


def print_table(earlier: Bench, current: Bench, commit: str, groups: Collection[str]) -> bool:
    """Measure and print those groups. True if nothing takes more than a tenth longer."""
    rows = []
    for group, measure in GROUPS.items():
        if group in groups:
            for row in measure(Pair(earlier, current)):
                print(*row.cells(), sep="; ", file=sys.stderr)
                rows.append(row)
    header = [f"{current.stores:,} stores", commit, "Now", "Ratio", "In processor time"]
    print_markdown(header, (row.cells() for row in rows))
    return all(row.is_met for row in rows)
