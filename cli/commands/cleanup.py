"""The `cleanup` command, which prints a script, and the guard that the script calls."""

from typing import Annotated

import typer

from ccmemd.cleanup import guard, script
from ccmemd.cleanup.proposal import Ages, propose
from ccmemd.cleanup.survey import Survey
from ccmemd.errors import Failure
from ccmemd.projects.naming import find_store, require_on_disk

from .. import options
from ..render import output


def cleanup(
    stores: Annotated[
        list[str] | None,
        options.store_argument("Only these, even if lately orphaned or not restorable."),
    ] = None,
    orphaned_for: float | None = options.duration(
        "--orphaned-for", "Only orphans at least this old. Default: 30d."
    ),
    unused_for: float | None = options.duration(
        "--unused-for", "Only orphans with no note, session or prompt for this long."
    ),
    with_transcripts: bool = options.flag("--with-transcripts", "Take the whole project folder."),
    verbose: bool = typer.Option(False, "--verbose", "-v", help="List every store's notes."),
    as_json: options.Json = False,
    guarded: str | None = options.text(
        "--guard", "FOLDER", "For the script: fail unless it may go."
    ),
    seal: str | None = options.text("--seal", "SEAL", "For the script: how it was then."),
    last_used: float | None = options.moment(
        "--last-used", "For the script: fail if it was used after this.", end=True
    ),
) -> None:
    """Print a script that removes long-orphaned stores. This deletes nothing.

    Read the script, then run it with sh. Each rm in it runs only if its store is still orphaned
    and unchanged. --unused-for works on the first day: with it, --orphaned-for defaults to 0s.

    Examples:
      ccmemd cleanup > cleanup.sh
      ccmemd cleanup ~/tmp/spike > cleanup.sh
      ccmemd cleanup --unused-for 90d > cleanup.sh
      ccmemd cleanup --orphaned-for 90d --with-transcripts
    """
    if guarded is not None and seal is not None:
        _guard(guarded, seal, last_used)
        return
    if guarded is not None or seal is not None:
        raise typer.BadParameter("--guard and --seal go together")
    if last_used is not None:
        raise typer.BadParameter(
            "--last-used goes with --guard. To choose stores, use --unused-for"
        )
    ages = Ages.with_default(orphaned_for, unused_for, are_named=bool(stores))
    with guard.look_again() as reader:
        only = [find_store(reader, one, options.here(), literal=True) for one in stores or ()]
        for store in only:
            require_on_disk(store)
        proposal = propose(Survey(reader), ages, with_transcripts=with_transcripts, only=only)
    if as_json:
        output.print_json(proposal.as_json())
    else:
        output.print_document(script.write(proposal, ages, verbose=verbose))


def _guard(path: str, seal: str, last_used: float | None) -> None:
    try:
        guard.allow_removal(path, seal, last_used)
    except BrokenPipeError:
        # Other commands end quietly with 0 on this, which here would let the rm run.
        raise Failure("the check was cut short") from None
