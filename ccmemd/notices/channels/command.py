"""The user's own program, which gets one JSON object on stdin."""

from ...config import Config
from ..programs import hand_over
from . import Send


def configured(config: Config) -> dict[str, Send]:
    command = config.notify_command
    if not command:
        return {}
    return {"command": lambda notice: hand_over(notice.as_json(), command, config.notify_timeout)}
