"""Progress reports from slow work in the library, for the caller to display."""

import contextlib
from collections.abc import Callable
from contextvars import ContextVar

Report = Callable[[int, int], None]  # done, total
Display = Callable[[str], contextlib.AbstractContextManager[Report]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def progress(description: str) -> contextlib.AbstractContextManager[Report]:
    """Nothing is shown unless the caller has set `display`."""
    show = display.get()
    return show(description) if show else contextlib.nullcontext(lambda done, total: None)
