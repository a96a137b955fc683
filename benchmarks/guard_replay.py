"""How often the guards would have refused a write in stores that are kept in git.

`python -m benchmarks.guard_replay [--list] REPOSITORY...` takes each note that a commit made or
changed as one write. It prints no text of any note.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ccmemd.agents.hooks.events import Moment, Touch
from ccmemd.agents.hooks.loss_guard import OtherNotes, casualties
from ccmemd.secrets import gate, redact

from .store_history import Step, steps, stores_in

CREDENTIAL = "A credential"
ENTRIES = "Many entries dropped"
GUTTED = "A note gutted"
# A commit does not tell in which order its files were written and deleted.
ORDERS = ("Other changes first", "This write first")


def refusals(step: Step, note: str, others: dict[str, str]) -> Iterator[str]:
    """Why the write of one note would be refused, in a store that holds `others`."""
    old = step.before.get(note)
    touch = Touch(Moment.BEFORE_WRITE, "/store", note, old, step.after[note], "/", None, None)
    if gate.added_credentials(note, old, touch.new):
        yield CREDENTIAL
    lost = casualties(touch, OtherNotes(others.keys, others.get))
    if lost.entries:
        yield ENTRIES
    elif lost.lines:
        yield GUTTED


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.guard_replay")
    parser.add_argument("repositories", nargs="+", metavar="REPOSITORY[#REF]")
    parser.add_argument("--list", action="store_true", help="name each refused write")
    arguments = parser.parse_args()
    stores = []
    for argument in arguments.repositories:
        folder, _, ref = argument.partition("#")
        ref = ref or "HEAD"
        stores += [(Path(folder), store, ref) for store in stores_in(Path(folder), ref)]
    writes = 0
    rewrites = 0
    refused: Counter[tuple[str, str]] = Counter()
    for repository, store, ref in stores:
        for step in steps(repository, store, ref):
            for note in step.written:
                writes += 1
                rewrites += note in step.before
                for order, others in zip(ORDERS, (step.after, step.before), strict=True):
                    for why in refusals(step, note, others):
                        refused[why, order] += 1
                        if arguments.list:
                            print(repository, step.commit[:9], redact(note), why, order, sep="\t")
    print(
        f"{writes:,} writes in {len(stores):,} stores, {rewrites:,} of them to an existing note\n"
    )
    print(f"| Refused for | {' | '.join(ORDERS)} |\n|---|---|---|")
    for why in (CREDENTIAL, ENTRIES, GUTTED):
        counts = (refused[why, order] for order in ORDERS)
        cells = (f"{count} ({count / max(writes, 1):.2%})" for count in counts)
        print(f"| {why} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
