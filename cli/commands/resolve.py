"""The `resolve` command: a person's word about a store that the disk cannot settle."""

from typing import Annotated

import typer

from ccmemd.locations import absolute
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening

from .. import options
from ..render import output


def resolve(
    stores: Annotated[list[str], options.store_argument()],
    path: str | None = options.text("--at", "PATH", "Its workspace is this folder."),
    gone: bool = options.flag("--gone", "Its workspace is gone for good."),
    clear: bool = options.flag("--clear", "Take back what you said."),
) -> None:
    """Record what you found out about an UNRESOLVED or replaced store.

    Your word holds until the disk contradicts it. No file is changed.

    Examples:
      ccmemd resolve -home-ada-my-app --at ~/my_app
      ccmemd resolve /mnt/old-disk/app /mnt/old-disk/site --gone
    """
    from ccmemd.cleanup import resolving

    if [path is not None, gone, clear].count(True) != 1 or path == "":
        raise typer.BadParameter("give one of --at PATH, --gone and --clear")
    with opening.open_index(fresh=True) as reader:
        named = [find_store(reader, one, options.here(), literal=True) for one in stores]
        found = list({store.id: store for store in named}.values())
        if clear:
            for store in found:
                output.say(resolving.clear(reader, store))
            return
        resolved = resolving.resolve_all(reader, found, absolute(path) if path else None)
    for store in resolved:
        output.say(resolving.outcome(store))
    for advice in dict.fromkeys(map(resolving.consequence, resolved)):
        output.advise(advice)
