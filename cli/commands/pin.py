"""The `pin` and `unpin` commands, which keep a store out of cleanup or let it in again."""

from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening
from ccmemd.text.remedy import Remedy

from .. import options
from ..render import output


def pin(
    store: options.Store,
    reason: str | None = options.text("--reason", "TEXT", "Why, for your later self."),
) -> None:
    """Keep a store out of cleanup and notices.

    Examples:
      ccmemd pin ~/src/thesis --reason "on the archive disk"
    """
    from ccmemd.cleanup import pins

    with opening.open_index() as reader:
        found = find_store(reader, store, options.here(), literal=True)
    reason = pins.pin(found, reason)
    output.say(f"Pinned {found.label}", f": {reason}" if reason else "")
    output.advise(Remedy("It stays out of cleanup and notices until", ("unpin", found.selector)))


def unpin(store: options.Store) -> None:
    """Let a pinned store into cleanup and notices again.

    Examples:
      ccmemd unpin ~/src/thesis
    """
    from ccmemd.cleanup import pins

    with opening.open_index() as reader:
        found = find_store(reader, store, options.here(), literal=True)
    pins.unpin(found)
    output.say(f"Unpinned {found.label}" if found.pinned else f"{found.label} was not pinned")
