"""The desktop's notification server: over D-Bus, or on macOS through AppleScript."""

import html
import os

from ...config import Config
from ...disk import system
from ...errors import Failure
from ...refresh import on_demand
from ..notice import Notice
from ..programs import hand_over
from . import Send

_SERVER = "org.freedesktop.Notifications"


def configured(config: Config) -> dict[str, Send]:
    if not config.notify_desktop:
        return {}
    if system.LINUX and on_demand.is_allowed() and not _bus():
        return {}  # a container, most likely, where no desktop is waited for
    send = _send if system.LINUX else _send_on_macos
    return {"desktop": lambda notice: send(notice, config.notify_timeout)}


def _send_on_macos(notice: Notice, timeout: float) -> None:
    """The words are arguments, so that nothing in a path can become script."""
    from ...disk.macos import program

    show = "display notification (item 2 of argv) with title (item 1 of argv)"
    script = ["-e", "on run argv", "-e", show, "-e", "end run"]
    hand_over(None, [program("osascript"), *script, "--", notice.title, notice.body], timeout)


def _send(notice: Notice, timeout: float) -> None:
    from jeepney import DBusAddress, DBusErrorResponse, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    server = DBusAddress("/org/freedesktop/Notifications", _SERVER, _SERVER)
    bus = _bus()
    if not bus:
        raise Failure("there is no desktop session (set notify.desktop = false if there never is)")
    with open_dbus_connection(bus) as connection:

        def call(*method: object) -> list[list[str]]:
            message = new_method_call(server, *method)
            try:
                return list(unwrap_msg(connection.send_and_get_reply(message, timeout=timeout)))
            except DBusErrorResponse as error:
                raise Failure(f"no notification server answers ({error.name})") from None

        reads_markup = "body-markup" in call("GetCapabilities")[0]
        body = html.escape(notice.body, quote=False) if reads_markup else notice.body
        call("Notify", "susssasa{sv}i", ("ccmemd", 0, "", notice.title, body, [], {}, -1))


def _bus() -> str | None:
    address = os.environ.get("DBUS_SESSION_BUS_ADDRESS")
    if address:
        return address
    socket = os.path.join(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent"), "bus")
    return f"unix:path={socket}" if os.path.exists(socket) else None
