"""The head of `status`: the counts, and how fresh they are."""

from collections.abc import Sequence

from ccmemd.classify.verdict import Status
from ccmemd.index.read.rows import Store
from ccmemd.refresh import daemon_state
from ccmemd.text import display, times

from . import output

STATUSES = (Status.EXISTING, Status.ORPHANED, Status.UNRESOLVED)


def counts(stores: Sequence[Store]) -> dict[str, int]:
    statuses = [store.status for store in stores]
    return {"stores": len(stores)} | {status.lower(): statuses.count(status) for status in STATUSES}


def as_json(scanned_at: float | None, stores: Sequence[Store]) -> dict[str, object]:
    state = daemon_state.read()
    running = {"running": bool(state), "watching": bool(state and state.watching)}
    return {
        "daemon": running | {"pid": state and state.pid},
        "scanned_at": times.iso(scanned_at),
        "counts": counts(stores),
    }


def count_line(stores: Sequence[Store]) -> list[output.Part]:
    numbers = counts(stores)
    parts: list[output.Part] = [output.Styled(display.count(len(stores), "store"), "bold")]
    for status in STATUSES:
        if number := numbers[status.lower()]:
            text = f"{number:,} {status.lower()}"
            parts += [" · ", output.Styled(text, output.STATUS_STYLES[status])]
    return parts


def freshness(scanned_at: float | None) -> str:
    state = daemon_state.read()
    who = "no daemon" if not state else "daemon watching" if state.watching else "daemon starting"
    return f"{who}, scanned {times.ago(scanned_at)}"
