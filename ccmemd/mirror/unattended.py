"""One run for the daemon, in a process of its own. What it prints goes into the daemon's log."""

import sys

from ..errors import Failure, explain, is_from_below
from ..notes.mirror_outcome import read_outcome
from ..text.display import count
from .exchange import exchange


def main(*, may_search: bool) -> None:
    """Exchange once, and print a line only if there is news."""
    before = read_outcome()
    try:
        done = exchange(may_search=may_search, is_unattended=True)
    except Exception as error:
        if not isinstance(error, Failure) and not is_from_below(error):
            raise
        if not before or before.error != explain(error):  # the log tells of each failure once
            sys.exit(explain(error))
        return
    arrived = sum(len(plan.steps) for plan in done.arrived)
    sent = sum(len(changes) for changes in done.sent.values())
    has_recovered = bool(before and before.error)
    if arrived or sent or has_recovered:
        sys.stdout.write(f"{count(arrived, 'change')} arrived, {sent:,} sent\n")


if __name__ == "__main__":
    main(may_search="search" in sys.argv)
