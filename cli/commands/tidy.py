"""The `tidy` command: go through everything that needs a decision."""

import typer

from ccmemd.refresh import opening

from .. import options
from ..render import masking, output


def tidy(
    search_for: float | None = options.duration(
        "--search-for", "How long to look for lost workspaces. Default: 3s."
    ),
    dry_run: bool = options.flag("--dry-run", "List the decisions, and show what --yes would do."),
    yes: bool = typer.Option(False, "--yes", "-y", help="Relink the proved moves, and no more."),
    as_json: options.Json = False,
    cached: options.Cached = False,
) -> None:
    """Go through everything that needs a decision. This deletes no store.

    Each group has its evidence and a proposed action, to accept, pick from or skip. The relinks
    and fixes that you accept are one plan, which one `ccmemd undo` reverses. With no terminal it
    only lists.

    Examples:
      ccmemd tidy
      ccmemd tidy --yes
      ccmemd tidy --json
    """
    from ccmemd.tidy.agenda import draw_up
    from ccmemd.whereabouts.guesses import SEARCH_SECONDS

    from .. import confirm, tidy_dialogue
    from ..render import tidy_view

    if as_json and yes:
        raise typer.BadParameter("--json only lists, so it does not go with --yes")
    with opening.open_index(cached=cached, fresh=yes) as reader:
        agenda = draw_up(reader, SEARCH_SECONDS if search_for is None else search_for)
    tidy_view.warn_if_stopped_early(agenda)
    if as_json:
        masking.print_json([row.as_json() for row in agenda.rows()])
        return
    tidy_view.show_other_concerns(agenda)
    if not agenda.decisions:
        others = agenda.other_concerns
        output.say("Nothing else needs a decision." if others else "Nothing needs a decision.")
    elif confirm.is_interactive() and not yes and not dry_run:
        tidy_dialogue.ask_and_do(agenda)
    else:
        tidy_dialogue.without_asking(agenda, dry_run=dry_run, yes=yes)
