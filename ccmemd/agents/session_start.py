"""What a starting session is told. It waits for this, so heavy modules load only at need."""

import contextlib
from collections.abc import Callable, Iterator

from ..errors import Failure
from ..index.read import Reader
from ..relink.left_behind import reminder, stayed_behind
from ..text.display import count, printable

_RELINK_SECONDS, _NOTICE_SECONDS = 30.0, 2.0


def greet(directory: str, need_time: Callable[[float], None]) -> Iterator[str]:
    """Yields the line for the user, if there is one. Work that can wait follows it."""
    with Reader() as reader:
        if not (found := stayed_behind(reader, directory)):
            return
    from .. import config as configuration

    done = []
    with contextlib.suppress(Failure, OSError):  # the reminder still stands
        if (config := configuration.load()).relink_auto:
            from ..relink.automatic import relink_for_session

            need_time(_RELINK_SECONDS)
            done = relink_for_session(config, found)
    with Reader() as reader:
        found = stayed_behind(reader, directory)
    lines = [f"{r.sentence}. Run: {r.typed}" for r in (reminder(*pair) for pair in found[:1])]
    for store, _ in done[:1]:
        brought = f"brought {count(store.note_count, 'note')} along from {store.label}"
        lines.insert(0, f"{brought}. `ccmemd undo` reverses it.")
    if lines:
        yield printable(f"ccmemd: {' '.join(lines)}")
    if done:
        from ..notices.delivery import deliver_now
        from ..refresh import daemon_state

        need_time(_NOTICE_SECONDS)
        if not daemon_state.read():
            deliver_now(config, only="relinked")
