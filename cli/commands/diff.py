"""`diff`."""

from typing import Annotated

import typer

from ccmemd import times
from ccmemd.index.records import Event
from ccmemd.index.selection import find_store

from .. import changing, masking, opening, options, output


def diff(
    store: options.StoreOrHere = None,
    file: Annotated[str | None, typer.Argument(metavar="FILE", help="One note.")] = None,
    since: Annotated[
        float | None, options.moment_option("--since", "From then to now: 7d, or a date.")
    ] = None,
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Show what changed in a store's notes.

    Without --since: the last change of FILE, or of each note that changed most recently.
    Secrets are masked, except in JSON.

    Examples:
      ccmemd diff my-app
      ccmemd diff my-app MEMORY.md --since 7d
    """
    from ccmemd.recovery.diff import differences

    with opening.open_index(cached=cached) as reader:
        masked = masking.is_on() and not as_json
        found = differences(reader, find_store(reader, store), file, since, masked=masked)
    if as_json:
        output.print_json([one.as_json() for one in found])
        return
    if not found:
        output.say("No changes.")
    for number, one in enumerate(found):
        if number:
            output.say()
        title = f"{masking.masked(one.file)}: {one.event} {times.ago(one.at)}"
        output.say(output.Styled(title, "bold"))
        if one.lines is None:
            output.say("Its content was not kept, so it cannot be compared.")
        elif one.lines or one.event == "renamed":
            changing.print_difference(
                [f"--- {_side(one.old)}", f"+++ {_side(one.new)}", *one.lines]
            )


def _side(event: Event | None) -> str:
    return "/dev/null" if event is None else f"{masking.masked(event.file or '')} ({event.version})"
