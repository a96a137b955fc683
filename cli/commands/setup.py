"""The `setup` command, which switches everything on, or off."""

import contextlib
import sys
from typing import Annotated

import typer

from ccmemd import config
from ccmemd.agents.setup_parts import SetupPart

from .. import options
from ..render import output


def setup(
    parts: Annotated[
        list[SetupPart] | None,
        typer.Argument(
            metavar="[PART]...",
            case_sensitive=False,
            help="service, claude, codex, relink, conversations or meaning. Default: all.",
        ),
    ] = None,
    without: Annotated[
        list[SetupPart] | None,
        typer.Option(
            "--without", metavar="PART", case_sensitive=False, help="Leave it out. Repeatable."
        ),
    ] = None,
    remove: bool = options.flag("--remove", "Switch off instead. Your data stays."),
    model: str | None = options.text("--model", "NAME|FOLDER", "For meaning: another model."),
    as_json: options.Json = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Switch on the daemon, the Claude Code plugin and the rest, after one question.

    `service` runs the daemon. `claude` installs the plugin, and `codex` registers the MCP server.
    `relink` has memory follow a moved project. `conversations` keeps them for a year. `meaning`
    downloads a model for recall, so it must be named. Run `setup` again after an upgrade.

    Examples:
      ccmemd setup
      ccmemd setup --without conversations --yes
      ccmemd setup claude
      ccmemd setup meaning --model ~/models/minilm
      ccmemd setup --remove
    """
    from .. import setup_dialogue, setup_plan

    choice = setup_plan.PartChoice(parts or (), without or ())
    if set(choice.named) & set(choice.left_out):
        raise typer.BadParameter("that part is named as well", param_hint="--without")
    if model is not None and (SetupPart.MEANING not in choice.named or remove or not model.strip()):
        raise typer.BadParameter("it names a model for `setup meaning`", param_hint="--model")
    if as_json and not yes and (parts or without or remove):
        raise typer.BadParameter("with a change it needs --yes", param_hint="--json")
    if not remove:
        config.load()  # one error for a bad config, in place of one for each part
    if yes or not as_json:
        with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
            if remove:
                setup_dialogue.switch_off(choice, dry_run=dry_run, yes=yes)
            else:
                setup_dialogue.switch_on(choice, model, dry_run=dry_run, yes=yes)
    if as_json:
        proposals = setup_plan.to_switch_on(setup_plan.PartChoice())
        output.print_json([one.as_json() for one in proposals])
