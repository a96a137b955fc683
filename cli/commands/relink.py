"""The `relink` command, which brings notes along to a workspace that has moved."""

from typing import Annotated

import typer

from ccmemd.plans.plan import Plan
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening
from ccmemd.relink.planning import plan_relink, relink_all
from ccmemd.relink.separating import plan_separation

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
    separate: bool = options.flag(
        "--separate", "Give each of the folders that share STORE its own."
    ),
    verbose: options.Verbose = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Bring a store's notes along to where its workspace is now.

    They are copied, and merged with any that are there. They leave the old store only if
    another folder has taken its path. STORE may also be a folder above several workspaces.

    Examples:
      ccmemd relink ~/src/old-name
      ccmemd relink old-name --to ~/work/shop --with-sessions
      ccmemd relink ~/src --to ~/work
      ccmemd relink --all --dry-run
      ccmemd relink ~/src/my-app --separate
    """
    if (everything and store is not None) or (to is not None and store is None):
        raise typer.BadParameter(_USAGE)
    if separate and (everything or with_sessions or to is not None):
        raise typer.BadParameter("--separate goes with STORE alone")
    plan: Plan | None
    with opening.open_index(fresh=True) as reader:
        if separate:
            plan = plan_separation(reader, find_store(reader, store, options.here(), literal=True))
        elif everything:
            plan = relink_all(reader, with_sessions=with_sessions)
        else:
            plan = plan_relink(reader, store, to, options.here(), with_sessions=with_sessions)
    if plan is None:
        raise typer.BadParameter(_USAGE)
    if confirm.carry_out(plan, dry_run=dry_run, yes=yes, verbose=verbose):
        output.say("A session that is already running sees the notes after /clear.")
