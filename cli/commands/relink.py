"""`relink`."""

from typing import Annotated

import typer

from ccmemd.index.selection import find_store

from .. import changing, opening, options, output


def relink(
    store: Annotated[str | None, options.store_argument("The store that was left behind.")] = None,
    to: Annotated[
        str | None,
        typer.Option("--to", metavar="PATH", help="The workspace. Default: where it moved."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every moved store.")] = False,
    with_sessions: Annotated[
        bool, typer.Option("--with-sessions", help="Move the transcripts too, for --continue.")
    ] = False,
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
    from ccmemd.recovery.relink import relink_all, relink_one

    if everything == (store is not None) or everything and to is not None:
        raise typer.BadParameter("give either STORE, with or without --to, or --all")
    with opening.open_index(fresh=True) as reader:
        if everything:
            plan = relink_all(reader, with_sessions=with_sessions)
        else:
            plan = relink_one(reader, find_store(reader, store), to, with_sessions=with_sessions)
    if plan.relinks:
        plan.remarks.append("The old store stays where it is, shown as relinked.")
    if changing.carry_out(plan, dry_run=dry_run, yes=yes):
        output.say("A session that is already running sees the notes after /clear.")
