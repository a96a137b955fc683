"""`notify-test`."""

import time

import typer

from ccmemd import config, locations
from ccmemd.errors import Failure
from ccmemd.text import display

from .. import options
from ..render import output


def notify_test(as_json: options.Json = False) -> None:
    """Send a test notice on every configured channel, and report on each.

    It exits 1 if any channel fails.

    Examples:
      ccmemd notify-test
    """
    from ccmemd.notices import channels, delivery
    from ccmemd.notices.notice import Notice

    if not (senders := channels.configured(config.load())):
        file = display.short_path(locations.config_file())
        raise Failure(
            "no channel is switched on", f"Set desktop, command or urls under [notify] in {file}."
        )
    body = "This is how you will hear that a memory store is orphaned."
    notice = Notice(f"test-{time.time_ns()}", "test", "A test notice from ccmemd", body, [])
    errors = {name: delivery.attempt(send, notice) for name, send in senders.items()}
    if as_json:
        output.print_json([{"channel": n, "sent": not e, "error": e} for n, e in errors.items()])
    else:
        failed, sent = output.Styled("failed", "red"), output.Styled("sent", "green")
        output.table([], [[n, failed if e else sent, e or ""] for n, e in errors.items()])
    if any(errors.values()):
        raise typer.Exit(1)
