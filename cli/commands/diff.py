"""The `diff` command, which shows what changed in a store's notes."""

import os

from ccmemd.index.read import Event
from ccmemd.locations import home
from ccmemd.projects.naming import NoStore, find_store_and_note
from ccmemd.refresh import opening
from ccmemd.restore.differences import differences
from ccmemd.text import times
from ccmemd.text.remedy import Remedy

from .. import options
from ..render import masking, output, plan_view

_EVERY_PROJECT = Remedy("For what changed in every project", ("review",))


def diff(
    store: options.StoreOrHere = None,
    file: str | None = options.word("FILE", "One note."),
    since: float | None = options.moment("--since", "From then to now: 7d, or a date."),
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
    here = options.here()
    with opening.open_index(cached=cached) as reader:
        masked = masking.is_on() and not as_json
        try:
            chosen, note = find_store_and_note(reader, store, file, here)
        except NoStore as failure:
            if store is None:
                failure.advice.append(_EVERY_PROJECT)
            raise
        found = differences(reader, chosen, note, since, masked=masked)
    if store is None and (chosen.path != here or here == os.path.realpath(home())):
        say = output.warn if as_json else output.say
        say(f"Showing only the store of {chosen.label}. {_EVERY_PROJECT}")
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
            plan_view.print_difference(
                [f"--- {_side(one.old)}", f"+++ {_side(one.new)}", *one.lines]
            )


def _side(event: Event | None) -> str:
    return "/dev/null" if event is None else f"{masking.masked(event.file or '')} ({event.version})"
