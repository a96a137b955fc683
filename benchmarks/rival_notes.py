"""How well rival notes and contradictions are found in the histories of public stores.

`python -m benchmarks.rival_notes tuning|held-out CLONE...`, with each clone in a folder named
OWNER+NAME. Every contradiction that is found in any version of a store is printed, to be read.
"""

import argparse
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ccmemd.claude.files import MEMORY_INDEX
from ccmemd.notes.contradictions import Contradiction, contradictions, contradictions_of
from ccmemd.notes.rivals import rivals_of_write, starts_of
from ccmemd.notes.sentences import masked, sentences_of

from .rival_cases import Case, labelled_notes, rewritten_passages, shortened
from .store_history import Step, steps, stores_in

_HALVES = ("tuning", "held-out")
_NEGATIVE_RULE = re.compile(r"(?i)(\W*)(?:never|don't|do not)\b")


class Tally:
    """How many of each kind of case were tried, and how many went right."""

    def __init__(self) -> None:
        self._tried: Counter[str] = Counter()
        self._right: Counter[str] = Counter()

    def add(self, kind: str, is_right: bool) -> None:
        self._tried[kind] += 1
        self._right[kind] += is_right

    def print(self) -> None:
        print("| Case | Share |\n|---|---|")
        for kind, tried in sorted(self._tried.items()):
            right = self._right[kind]
            print(f"| {kind} | {right / tried:.0%} ({right:,} of {tried:,}) |")


def _named(file: str, old: str | None, texts: dict[str, str]) -> set[str]:
    """The notes that the hook names after a write, but for its limit of three in all."""
    pairs = contradictions_of(file, texts, old, starts_of(texts))
    sentences = [*(pair.other for pair in pairs), *rivals_of_write(file, old, texts)]
    return {sentence.speaks_for for sentence in sentences}


def _try_write(case: Case, tally: Tally) -> None:
    named = _named(case.file, None, case.store | {case.file: case.text})
    if case.expected:
        tally.add(f"Named: {case.kind}", not named.isdisjoint(case.expected))
    else:
        tally.add(f"Silent: {case.kind}", not named)


def _try_edits(step: Step, tally: Tally) -> None:
    for file in step.written:
        if file in step.before:
            named = _named(file, step.before[file], step.before | {file: step.after[file]})
            tally.add(f"Silent: edit of {file if file == MEMORY_INDEX else 'a note'}", not named)


def _try_reversed_rules(store: dict[str, str], tally: Tally) -> None:
    """Plant the opposite of each real sentence that opens with "never" or "don't"."""
    for sentence in itertools.chain(*itertools.starmap(sentences_of, store.items())):
        opening = _NEGATIVE_RULE.match(sentence.text)
        if opening:
            planted = f"{opening[1]}Always{sentence.text[opening.end() :]}"
            found = contradictions_of("planted.md", store | {"planted.md": planted})
            tally.add("Found: a real rule, reversed", bool(found))


def _try_planted(half: str, stores: list[dict[str, str]], tally: Tally) -> None:
    """Plant each pair in a real store, in two notes whose names do not suggest one subject."""
    lines = Path(__file__).with_name("contradiction_set.txt").read_text("utf-8").splitlines()
    pairs = [line.split(" | ") for line in lines if not line.startswith("#")]
    for (kind, old, new), store in zip(pairs[_HALVES.index(half) :: 2], itertools.cycle(stores)):
        texts = store | {"team-habits.md": old, "review-outcome.md": new}
        found = contradictions_of("review-outcome.md", texts)
        is_found = any(pair.other.file == "team-habits.md" for pair in found)
        tally.add(f"Found: planted, {kind}", is_found)
        tally.add("Found: planted, all", is_found)
        tally.add("Named: planted", "team-habits.md" in _named("review-outcome.md", None, texts))


def _ever_found(history: list[Step]) -> Iterator[str]:
    """Each contradiction that any version of a store has, once."""
    seen: set[str] = set()
    for step in history:
        for pair in contradictions(step.after):
            if pair.cause not in seen:
                seen.add(pair.cause)
                yield f"{step.commit[:8]}\n{_shown(pair, step.after)}"


def _shown(pair: Contradiction, texts: dict[str, str]) -> str:
    return "\n".join(f"  {one.place}: {masked(one, texts[one.file])}" for one in pair)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rival_notes")
    parser.add_argument("half", choices=_HALVES, help="which of the planted pairs to use")
    parser.add_argument("clones", nargs="+", metavar="CLONE[#REF]")
    arguments = parser.parse_args()
    tally = Tally()
    latest = []
    versions = 0
    for argument in arguments.clones:
        path, _, ref = argument.partition("#")
        clone = Path(path)
        repository = clone.name.replace("+", "/")
        for folder in stores_in(clone, ref or "HEAD"):
            history = list(steps(clone, folder, ref or "HEAD"))
            labelled = list(labelled_notes(repository, folder, history))
            short = itertools.chain(*map(shortened, labelled))
            for case in [*labelled, *short, *rewritten_passages(history)]:
                _try_write(case, tally)
            for step in history:
                _try_edits(step, tally)
            for finding in _ever_found(history):
                print(repository, finding)
            versions += len(history)
            latest += [step.after for step in history[-1:]]
    for store in latest:
        _try_reversed_rules(store, tally)
    _try_planted(arguments.half, latest, tally)
    print(f"{len(latest)} stores in {versions:,} versions, {sum(map(len, latest)):,} notes at last")
    tally.print()


if __name__ == "__main__":
    main()
