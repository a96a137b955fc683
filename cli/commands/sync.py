"""`sync`."""

from typing import Annotated

import typer

from .. import options, session_options


def sync(
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: session_options.Since = None,
    here: session_options.Here = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Every project and every session, ten at a time.")
    ] = False,
    include_unknown: Annotated[
        bool, typer.Option("--include-unknown", help="Also sessions with no recorded folder.")
    ] = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Move what lasts from past sessions and notes into Titan.

    By default: this project's last 20 sessions per agent, its notes, and Codex's memories.
    Only redacted findings are sent, never a transcript, and only after you have seen them.

    Examples:
      ccmemd sync --dry-run
      ccmemd sync
      ccmemd sync --all --agent codex --yes
    """
    from ccmemd.sessions.sync import run

    from ..render.sync_view import TerminalDialogue

    if as_json and not (dry_run or yes):
        raise typer.BadParameter("it cannot ask, so add --dry-run or --yes", param_hint="--json")
    scope = session_options.scope(agents, last, since, here or not everything)
    request = run.SyncRequest(scope, everything, include_unknown, dry_run)
    if run.sync(request, TerminalDialogue(dry_run, yes, as_json)).failed:
        raise typer.Exit(1)
