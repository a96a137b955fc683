"""The head of `status`: the counts, and how fresh they are."""

from collections.abc import Sequence

from ccmemd import times, words
from ccmemd.index.records import Store

from . import output
from .daemon_link import daemon

STATUSES = ("EXISTING", "ORPHANED", "UNRESOLVED")


def counts(stores: Sequence[Store]) -> dict[str, int]:
    statuses = [store.status for store in stores]
    return {"stores": len(stores)} | {status.lower(): statuses.count(status) for status in STATUSES}


def as_json(scanned_at: float | None, stores: Sequence[Store]) -> dict[str, object]:
    state = daemon.presence.read()
    running = {"running": bool(state), "watching": bool(state and state.watching)}
    return {
        "daemon": running | {"pid": state and state.pid},
        "scanned_at": times.iso(scanned_at),
        "counts": counts(stores),
    }


def count_line(stores: Sequence[Store]) -> list[output.Part]:
    numbers = counts(stores)
    parts: list[output.Part] = [output.Styled(words.count(len(stores), "store"), "bold")]
    for status in STATUSES:
        if number := numbers[status.lower()]:
            text = f"{number:,} {status.lower()}"
            parts += [" · ", output.Styled(text, output.STATUS_STYLES[status])]
    return parts


def freshness(scanned_at: float | None) -> str:
    state = daemon.presence.read()
    who = "no daemon" if not state else "daemon watching" if state.watching else "daemon starting"
    return f"{who}, scanned {times.ago(scanned_at)}"
