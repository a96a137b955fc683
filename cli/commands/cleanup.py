"""`cleanup`, and the guard that its script calls."""

import typer

from ccmemd.cleanup import guard, script
from ccmemd.cleanup.proposal import propose
from ccmemd.cleanup.survey import Survey
from ccmemd.errors import Failure
from ccmemd.text import times

from .. import options
from ..render import output


def cleanup(
    orphaned_for: float | None = options.duration(
        "--orphaned-for", "Only orphans at least this old. Default: 30d."
    ),
    with_transcripts: bool = options.flag("--with-transcripts", "Take the whole project folder."),
    as_json: options.Json = False,
    guarded: str | None = options.text(
        "--guard", "FOLDER", "For the script: fail unless it may go."
    ),
    seal: str | None = options.text("--seal", "SEAL", "For the script: how it was then."),
) -> None:
    """Print a script that removes long-orphaned stores. This deletes nothing.

    Read the script, then run it with sh. Each rm in it runs only if its store is still orphaned
    and unchanged.

    Examples:
      ccmemd cleanup > cleanup.sh
      ccmemd cleanup --orphaned-for 90d --with-transcripts
    """
    if guarded is not None and seal is not None:
        _guard(guarded, seal)
        return
    if guarded is not None or seal is not None:
        raise typer.BadParameter("--guard and --seal go together")
    orphaned_for = 30 * times.DAY if orphaned_for is None else orphaned_for
    with guard.look_again() as reader:
        proposal = propose(Survey(reader), orphaned_for, with_transcripts=with_transcripts)
    if as_json:
        output.print_json(proposal.as_json())
    else:
        output.print_document(script.write(proposal, orphaned_for))


def _guard(path: str, seal: str) -> None:
    try:
        store = guard.allow_removal(path, seal)
    except BrokenPipeError:
        # Other commands end quietly with 0 on this, which here would let the rm run.
        raise Failure("the check was cut short") from None
    output.say(f"Still orphaned and unchanged: {store.label}")
