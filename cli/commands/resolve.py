"""`resolve`: a person's word about a store that the disk cannot settle."""

import typer

from ccmemd.locations import absolute
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening

from .. import options
from ..render import output


def resolve(
    store: options.Store,
    path: str | None = options.text("--at", "PATH", "Its workspace is this folder."),
    gone: bool = options.flag("--gone", "Its workspace is gone for good."),
    clear: bool = options.flag("--clear", "Take back what you said."),
) -> None:
    """Record what you found out about an UNRESOLVED or replaced store.

    Your word holds until the disk contradicts it. No file is changed.

    Examples:
      ccmemd resolve -home-ada-my-app --at ~/my_app
      ccmemd resolve /mnt/old-disk/app --gone
    """
    from ccmemd.cleanup import decisions

    if (path is not None) + gone + clear != 1 or path == "":
        raise typer.BadParameter("give one of --at PATH, --gone and --clear")
    with opening.open_index(fresh=True) as reader:
        found = find_store(reader, store, options.here(), literal=True)
        if clear and not decisions.is_user_asserted(reader, found):
            output.say(f"Nothing was on record for {found.label}")
            return
        after = decisions.resolve(reader, found, path and absolute(path), clear=clear)
    output.say(decisions.outcome(after))
    if not clear:
        output.advise(decisions.consequence(after))
