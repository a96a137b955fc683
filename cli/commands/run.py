"""The `run` and `scan` commands, which update the index continuously or once."""

import typer

from ccmemd import config
from ccmemd.projects.project import Projects
from ccmemd.refresh import opening
from ccmemd.report.status import counts_as_json

from .. import conversation_copies, options
from ..daemon_link import daemon
from ..render import output
from ..render.status_view import count_line


def run() -> None:
    """Run the daemon in the foreground.

    It watches every store and workspace, rescans on a timer, and sends notices. SIGTERM or
    SIGINT stops it. It reloads the config once that is saved, or on SIGHUP. `ccmemd setup` runs it
    for you.

    Examples:
      ccmemd run
    """
    raise typer.Exit(daemon.run())


def scan(as_json: options.Json = False) -> None:
    """Look at every store once, and deliver the notices that are due.

    Beside a daemon, the daemon makes the pass. With no daemon, run this from cron. It also
    keeps conversations, if sessions.keep is set.

    Examples:
      ccmemd scan
    """
    if not opening.rescan():
        from ccmemd.notices.delivery import deliver_now

        deliver_now(config.load())
    with opening.open_index(cached=True) as reader:
        conversation_copies.catch_up(reader)
        projects = Projects(reader)
        if as_json:
            output.print_json(counts_as_json(projects, reader.scanned_at()))
        else:
            output.say("Scanned ", *count_line(projects))
