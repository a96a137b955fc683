"""The desktop's notification server, over D-Bus."""

import html
import os

from ...config import Config
from ...errors import Failure
from ..notice import Notice
from . import Send

_SERVER = "org.freedesktop.Notifications"


def configured(config: Config) -> dict[str, Send]:
    if not config.notify_desktop:
        return {}
    return {"desktop": lambda notice: _send(notice, config.notify_timeout)}


def _send(notice: Notice, timeout: float) -> None:
    from jeepney import DBusAddress, DBusErrorResponse, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    server = DBusAddress("/org/freedesktop/Notifications", _SERVER, _SERVER)
    with open_dbus_connection(_bus()) as connection:

        def call(*method: object) -> list[list[str]]:
            message = new_method_call(server, *method)
            try:
                return list(unwrap_msg(connection.send_and_get_reply(message, timeout=timeout)))
            except DBusErrorResponse as error:
                raise Failure(f"no notification server answers ({error.name})") from None

        reads_markup = "body-markup" in call("GetCapabilities")[0]
        body = html.escape(notice.body, quote=False) if reads_markup else notice.body
        call("Notify", "susssasa{sv}i", ("ccmemd", 0, "", notice.title, body, [], {}, -1))


def _bus() -> str:
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    socket = os.path.join(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent"), "bus")
    if not os.path.exists(socket):
        raise Failure("there is no desktop session (set notify.desktop = false if there never is)")
    return f"unix:path={socket}"
