"""The `sync` command, which sends what lasts from past sessions and notes to Titan."""

import typer

from .. import options, session_options
from ..sync_dialogue import TerminalDialogue


def sync(
    agents: session_options.Agents = None,
    last: session_options.Last = None,
    since: float | None = session_options.SINCE,
    here: session_options.Here = False,
    everything: bool = options.flag("--all", "Every project and every session, ten at a time."),
    include_unknown: bool = options.flag(
        "--include-unknown", "Also sessions with no recorded folder."
    ),
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Move what lasts from past sessions and notes into Titan.

    Titan is a memory server that agents share. For the same notes on several machines, see
    `ccmemd mirror`.

    By default: this project's last 20 sessions per agent, its notes, and Codex's memories.
    Only redacted findings are sent, never a transcript, and only after you have seen them.

    Examples:
      ccmemd sync --dry-run
      ccmemd sync
      ccmemd sync --all --agent codex --yes
    """
    from ccmemd.titan import run

    if as_json and not (dry_run or yes):
        raise typer.BadParameter("it cannot ask, so add --dry-run or --yes", param_hint="--json")
    scope = session_options.scope(agents, last, since, here or not everything)
    request = run.SyncRequest(scope, everything, include_unknown, dry_run)
    if run.sync(request, TerminalDialogue(dry_run, yes, as_json)).failed:
        raise typer.Exit(1)
