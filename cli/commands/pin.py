"""`pin` and `unpin`."""

from typing import Annotated

import typer

from ccmemd.index.selection import find_store

from .. import opening, options, output


def pin(
    store: options.Store,
    reason: Annotated[
        str | None, typer.Option("--reason", metavar="TEXT", help="Why, for your later self.")
    ] = None,
) -> None:
    """Keep a store out of cleanup and notices.

    Examples:
      ccmemd pin ~/src/thesis --reason "on the archive disk"
    """
    from ccmemd.tidy.decisions import set_pin

    with opening.open_index() as reader:
        found = find_store(reader, store)
    reason = found.pin_reason if reason is None else reason.strip() or None
    set_pin(found, pinned=True, reason=reason)
    output.say(f"Pinned {found.label}", f": {reason}" if reason else "")
    output.say("It stays out of cleanup and notices until")
    output.say("  ", output.command(f"ccmemd unpin {found.argument}"))


def unpin(store: options.Store) -> None:
    """Let a pinned store into cleanup and notices again.

    Examples:
      ccmemd unpin ~/src/thesis
    """
    from ccmemd.tidy.decisions import set_pin

    with opening.open_index() as reader:
        found = find_store(reader, store)
    set_pin(found, pinned=False)
    output.say(f"Unpinned {found.label}" if found.pinned else f"{found.label} was not pinned")
