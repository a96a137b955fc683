"""How long after its last change Claude Code deletes a transcript."""

from ..text.times import DAY
from . import settings_file

_USUAL_DAYS = 30
_ENDLESS_DAYS = 1e9
_MANAGED = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)


def of_root(root: str) -> float:
    """The period in seconds, for a session whose workspace sets none of its own."""
    return shortest_in([f"{root}/settings.json", *_MANAGED], _USUAL_DAYS * DAY)


def shortest_in(files: list[str], otherwise: float) -> float:
    """The shortest period that any of these settings files gives, in seconds."""
    values = (settings_file.read(file).values.get("cleanupPeriodDays") for file in files)
    numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
    return min((min(days, _ENDLESS_DAYS) * DAY for days in numbers if days >= 0), default=otherwise)
