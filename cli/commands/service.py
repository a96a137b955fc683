"""Run the daemon as a systemd user service, or on macOS as a launchd agent."""

from ccmemd import config, locations
from ccmemd.text import display
from ccmemd.text.remedy import Remedy

from ..daemon_link import daemon
from ..render import output


def install() -> None:
    """Write the user unit, then enable and start it.

    Run it again after moving ccmemd, or changing CLAUDE_CONFIG_DIR or an XDG folder.

    Examples:
      ccmemd service install
    """
    daemon.service.install()
    output.say(f"Installed {display.short_path(daemon.service.unit_file())}.")
    output.say("The daemon is watching now, and starts whenever you log in.")
    output.say("See that notices reach you: ", output.command("ccmemd notify-test"))
    if not config.load().relink_auto:
        offer = "To have memory follow a moved project with no command typed, set relink.auto"
        output.advise(Remedy(offer, ("setup", "relink")))


def uninstall() -> None:
    """Stop the service and remove its unit. The index stays.

    Examples:
      ccmemd service uninstall
    """
    if daemon.service.uninstall():
        output.say("The service is stopped and removed.")
        output.say(f"History and versions stay in {display.short_path(locations.data_folder())}.")
    else:
        output.say("The service is not installed.")


def print_() -> None:
    """Write the unit to stdout, and install nothing.

    Examples:
      ccmemd service print
    """
    output.print_document(daemon.service.unit())


SUBCOMMANDS = [install, uninstall, print_]
