"""Sending a test notice on every channel, past the outbox, for `notify-test`."""

import time
from typing import NamedTuple

from .. import locations
from ..config import Config
from ..errors import Failure
from ..text.display import short_path
from . import channels, delivery
from .notice import Notice


class ChannelTrial(NamedTuple):
    channel: str
    error: str | None

    def as_json(self) -> dict[str, object]:
        return {"channel": self.channel, "sent": not self.error, "error": self.error}


def try_every_channel(config: Config) -> list[ChannelTrial]:
    senders = channels.configured(config)
    if not senders:
        file = short_path(locations.config_file())
        advice = f"Set desktop, command or urls under [notify] in {file}."
        raise Failure("no channel is switched on", advice)
    body = "This is how you will hear that a memory store is orphaned."
    notice = Notice(f"test-{time.time_ns()}", "test", "A test notice from ccmemd", body, [])
    return [ChannelTrial(name, delivery.attempt(send, notice)) for name, send in senders.items()]
