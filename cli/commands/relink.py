"""`relink`."""

import os
from typing import Annotated

import typer

from ccmemd.index.reader import Reader
from ccmemd.index.records import Store
from ccmemd.index.selection import find_store, left_behind
from ccmemd.locations import absolute

from .. import changing, opening, options, output

_USAGE = "give either STORE, with or without --to, or --all"


def relink(
    store: Annotated[
        str | None, options.store_argument("Default: the one that this folder left behind.")
    ] = None,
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

    if everything and (store, to) != (None, None) or store is None and to is not None:
        raise typer.BadParameter(_USAGE)
    with opening.open_index(fresh=True) as reader:
        if everything:
            plan = relink_all(reader, with_sessions=with_sessions)
        else:
            plan = relink_one(reader, _meant(reader, store, to), to, with_sessions=with_sessions)
    if plan.relinks:
        plan.remarks.append("The old store stays where it is, shown as relinked.")
    if changing.carry_out(plan, dry_run=dry_run, yes=yes):
        output.say("A session that is already running sees the notes after /clear.")


def _meant(reader: Reader, wanted: str | None, to: str | None) -> Store:
    """People name the new folder too, or stand in it and name nothing."""
    stores, path = reader.stores(), os.path.realpath(absolute(wanted or "."))
    has_left = wanted and any(s.moved_to and s.workspace == path for s in stores)
    if to is None and not has_left and (waiting := left_behind(stores, path)):
        return waiting
    if wanted is None:
        raise typer.BadParameter(_USAGE)
    return find_store(reader, wanted)
