"""What the daemon tells its service manager. With none, every call does nothing."""

import contextlib
import os
import socket
import time

_WITHOUT_WATCHDOG = 3600.0
_START_UP_EXTENSION = 120


class ServiceManager:
    def __init__(self) -> None:
        # Taken out of the environment, so that a notify command cannot speak for the daemon.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        limit = os.environ.pop("WATCHDOG_USEC", "")
        seconds = int(limit) / 1e6 if limit.isdecimal() else 0
        self.longest_idle = seconds / 4 or _WITHOUT_WATCHDOG  # between calls of `keep_alive`
        self._is_ready = False
        self._fed_at = time.monotonic()

    def keep_alive(self) -> None:
        """Report that the daemon lives. Only the worker calls this, so a stuck one is noticed."""
        if time.monotonic() - self._fed_at >= min(self.longest_idle / 2, 5):
            self._fed_at = time.monotonic()
            extension = f"EXTEND_TIMEOUT_USEC={_START_UP_EXTENSION * 10**6}"
            self._tell("WATCHDOG=1" if self._is_ready else extension)

    def ready(self) -> None:
        if not self._is_ready:
            self._is_ready = True
            self._tell("READY=1")

    def stopping(self) -> None:
        self._tell("STOPPING=1")

    def _tell(self, message: str) -> None:
        if self._address:
            with (
                contextlib.suppress(OSError),
                socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as s,
            ):
                s.setblocking(False)
                s.sendto(message.encode(), self._address)
