"""The `notify-test` command, which shows whether notices reach the user."""

import typer

from ccmemd import config

from .. import options
from ..render import output


def notify_test(as_json: options.Json = False) -> None:
    """Send a test notice on every configured channel, and report on each.

    It exits 1 if any channel fails.

    Examples:
      ccmemd notify-test
    """
    from ccmemd.notices.trial import try_every_channel

    trials = try_every_channel(config.load())
    if as_json:
        output.print_json([trial.as_json() for trial in trials])
    else:
        failed = output.Styled("failed", "red")
        sent = output.Styled("sent", "green")
        rows: list[list[output.Part]] = [
            [one.channel, failed if one.error else sent, one.error or ""] for one in trials
        ]
        output.table([], rows)
    if any(trial.error for trial in trials):
        raise typer.Exit(1)
