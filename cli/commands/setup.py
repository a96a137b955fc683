"""The `setup` command, which connects ccmemd to the agents."""

from enum import StrEnum
from typing import Annotated

import typer

from .. import options
from ..render import output
from . import service


class NamedPart(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    MEANING = "meaning"
    RELINK = "relink"


def setup(
    part: Annotated[
        NamedPart | None,
        typer.Argument(
            metavar="PART", case_sensitive=False, help="claude, codex, meaning or relink."
        ),
    ] = None,
    remove: bool = options.flag("--remove", "Disconnect the part instead."),
    model: str | None = options.text("--model", "NAME|FOLDER", "For meaning: another model."),
    as_json: options.Json = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Connect Claude Code, Codex or an embedding model.

    With no PART, show what is connected, and on a terminal offer the rest. `claude` installs a
    plugin with the hook, the MCP server and a skill. `codex` registers the server. `meaning`
    fetches a model and embeds past conversations. `relink` sets relink.auto.

    Examples:
      ccmemd setup
      ccmemd setup claude
      ccmemd setup meaning --model ~/models/minilm
      ccmemd setup codex --remove
    """
    if remove and not part:
        raise typer.BadParameter("name the part to remove", param_hint="--remove")
    if model is not None and (part != NamedPart.MEANING or remove or not model.strip()):
        raise typer.BadParameter("it names a model for `setup meaning`", param_hint="--model")
    if as_json and part:
        raise typer.BadParameter("it is for `setup` with no part", param_hint="--json")
    from ccmemd.agents.setup_parts import SetupPart
    from ccmemd.agents.setup_status import every_part

    from .. import setup_dialogue
    from ..daemon_link import daemon

    if part:
        chosen = setup_dialogue.SetupOptions(remove, model, dry_run, yes)
        setup_dialogue.set_up(SetupPart(part), chosen)
        return
    parts = every_part(daemon.service.unit_file())
    if as_json:
        output.print_json([one.as_json() for one in parts])
    else:
        setup_dialogue.show_and_offer(parts, service.install, may_ask=not (dry_run or yes))
