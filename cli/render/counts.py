"""The line of counts that `scan` and `status` both print."""

from collections.abc import Sequence

from ccmemd.index.read import Store
from ccmemd.report.counts import COUNTED
from ccmemd.text import display

from .output import STATUS_STYLES, Part, Styled


def count_line(stores: Sequence[Store], settled: set[int]) -> list[Part]:
    stores = [store for store in stores if store.id not in settled]
    parts: list[Part] = [Styled(display.count(len(stores), "store"), "bold")]
    for status in COUNTED:
        if number := sum(store.status is status for store in stores):
            parts += [" · ", Styled(f"{number:,} {status.lower()}", STATUS_STYLES[status])]
    return parts
