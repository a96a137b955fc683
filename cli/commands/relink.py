"""`relink`."""

from typing import Annotated

import typer

from ccmemd.locations import absolute
from ccmemd.refresh import opening
from ccmemd.relink.planning import relink_all, relink_one, store_to_relink

from .. import confirm, options
from ..render import output

_USAGE = "give either STORE, with or without --to, or --all"


def relink(
    store: Annotated[
        str | None, options.store_argument("Default: the one that this folder left behind.")
    ] = None,
    to: str | None = options.text("--to", "PATH", "The workspace. Default: where it moved."),
    everything: bool = options.flag("--all", "Every moved store."),
    with_sessions: bool = options.flag(
        "--with-sessions", "Move the transcripts too, for --continue."
    ),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Bring a store's notes along to where its workspace is now.

    They are copied, and merged with any that are there. The old store stays.

    Examples:
      ccmemd relink ~/src/old-name
      ccmemd relink old-name --to ~/work/shop --with-sessions
      ccmemd relink --all --dry-run
    """
    if everything and (store, to) != (None, None) or store is None and to is not None:
        raise typer.BadParameter(_USAGE)
    with opening.open_index(fresh=True) as reader:
        if everything:
            plan = relink_all(reader, with_sessions=with_sessions)
        elif found := store_to_relink(reader, store, to, here := options.here()):
            plan = relink_one(reader, found, to and absolute(to, here), with_sessions=with_sessions)
        else:
            raise typer.BadParameter(_USAGE)
    if plan.relinks:
        plan.remarks.append("The old store stays where it is, shown as relinked.")
    if confirm.carry_out(plan, dry_run=dry_run, yes=yes):
        output.say("A session that is already running sees the notes after /clear.")
