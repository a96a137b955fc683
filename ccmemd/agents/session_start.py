"""What a starting session is told. It waits for this, so heavy modules load only at need."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX, as_text, read_or_none
from ..claude.settings import memory_folder_in_this_shell, switched_off_by
from ..errors import Failure
from ..index.read import Reader, Store
from ..locations import default_root
from ..relink.left_behind import reminder, stayed_behind
from ..text.display import count, printable

_RELINK_SECONDS, _NOTICE_SECONDS = 30.0, 2.0
# A MEMORY.md within both is well inside the load limit, and is not worth importing the parser for.
SHORT_LINES, SHORT_BYTES = 150, 20_000


class Start(NamedTuple):
    directory: str
    source: str | None
    session: str | None


class Greeting(NamedTuple):
    for_user: list[str]
    for_model: list[str]

    def as_json(self) -> dict[str, object]:
        user, model = (printable(f"ccmemd: {' '.join(lines)}") for lines in self)
        answer: dict[str, object] = {"systemMessage": user} if self.for_user else {}
        if self.for_model:
            context = {"hookEventName": "SessionStart", "additionalContext": model}
            answer["hookSpecificOutput"] = context
        return answer


def greet(start: Start, need_time: Callable[[float], None]) -> Iterator[Greeting]:
    """Yields the greeting, if there is one. Work that can wait follows it."""
    found = _left_behind(start.directory)
    if not found and not _cut_off(start.directory):
        return
    from .duplicate_greetings import is_first

    if start.session and not is_first(f"{start.session} {start.source}"):
        return
    # After a compaction the user has been told already, but the model has lost what it was told.
    is_new = start.source != "compact"
    done = []
    if found and is_new:
        from .. import config as configuration

        with contextlib.suppress(Failure, OSError):  # the reminder still stands
            if (config := configuration.load()).relink_auto:
                need_time(_RELINK_SECONDS)  # the imports alone take a while on a busy machine
                from ..relink.automatic import relink_for_session

                done = relink_for_session(config, found)
        found = _left_behind(start.directory)
    for_user, for_model = [], _cut_off(start.directory)
    for store, _ in done[:1]:
        brought = f"brought {count(store.note_count, 'note')} along from {store.label}"
        for_user.append(f"{brought}. `ccmemd undo` reverses it.")
    for remedy in (reminder(*pair) for pair in found[:1]):
        for_user += [f"{remedy.sentence}. Run: {remedy.typed}"] * is_new
        offer = f"Tell the user, who can bring that along with `{remedy.typed}`."
        for_model.insert(0, f"{remedy.sentence}, and you do not have that memory. {offer}")
    if for_user or for_model:
        yield Greeting(for_user, for_model)
    if done:
        from ..notices.delivery import deliver_now
        from ..refresh import daemon_state

        need_time(_NOTICE_SECONDS)
        if not daemon_state.read():
            deliver_now(config, only="relinked")


def _left_behind(directory: str) -> list[tuple[Store, str]]:
    """Nothing if there is no index to ask, so that MEMORY.md is still looked at."""
    with contextlib.suppress(Failure, sqlite3.DatabaseError), Reader() as reader:
        return stayed_behind(reader, directory)
    return []


def _cut_off(directory: str) -> list[str]:
    """From the file as it is now, which the index may not have seen."""
    file = f"{memory_folder_in_this_shell(default_root(), directory)}/{MEMORY_INDEX}"
    content = read_or_none(file, follow=True) or b""
    if len(content) <= SHORT_BYTES and content.count(b"\n") <= SHORT_LINES:
        return []
    from ..claude import loading

    line = loading.load(as_text(content)).first_dropped
    if line is None or switched_off_by(default_root(), directory):
        return []
    return [
        f"{MEMORY_INDEX} is cut off: from line {line:,} on, it is not loaded. Read the rest in "
        f"{file} if you need it, and offer to shorten it to one brief line for each note."
    ]
