"""Durations and moments: read from people, written for people and for JSON."""

import contextlib
import re
import time
from datetime import datetime, timedelta

from .words import count

MINUTE, HOUR, DAY = 60, 3600, 86400
_LONGEST = 100 * 366 * DAY
_UNITS = {
    spelling: seconds
    for seconds, spellings in (
        (1, "s sec secs second seconds"),
        (MINUTE, "m min mins minute minutes"),
        (HOUR, "h hr hrs hour hours"),
        (DAY, "d day days"),
        (7 * DAY, "w wk week weeks"),
        (365 * DAY, "y year years"),
    )
    for spelling in spellings.split()
}
_DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def parse_duration(text: str) -> float:
    """Seconds, from `45s`, `15m`, `12h`, `30d`, `2w` or `30 days`."""
    match = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]{1,6})?)\s*([a-z]*)", text.strip().lower())
    if match and not match[2]:
        raise ValueError(f"{text!r} has no unit: write, for example, {match[1]}d for days")
    if not match or match[2] not in _UNITS:
        raise ValueError(f"{text!r} is not a duration: write 45s, 15m, 12h, 30d or 2w")
    seconds = float(match[1]) * _UNITS[match[2]]
    if seconds > _LONGEST:
        raise ValueError(f"{text!r} is longer than 100 years")
    return seconds


def parse_moment(text: str, *, end: bool = False) -> float:
    """A date, a time (local unless it names a zone), or a duration that counts back from now.

    With `end`, a day or a whole second stands for its last instant, so that the moment
    includes everything shown with that date or time.
    """
    text = text.strip()
    with contextlib.suppress(ValueError):
        return time.time() - parse_duration(text.lower().removesuffix("ago"))
    if re.fullmatch(r"\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}", text):
        raise ValueError(f"{text!r} could be day first or month first: write YYYY-MM-DD")
    for day_format in (*_DAY_FORMATS, "%Y%m%d"):
        with contextlib.suppress(ValueError, OverflowError):
            day = datetime.strptime(text.replace(",", ""), day_format)
            if day_format != "%Y%m%d" or len(text) == 8:
                return (day + timedelta(days=1)).timestamp() - 1e-6 if end else day.timestamp()
    with contextlib.suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.upper().replace("/", "-"))
        return moment.timestamp() + (1 - 1e-6 if end and not moment.microsecond else 0)
    raise ValueError(f"{text!r} is not a time: write 2026-12-25, '2026-12-25 14:30' or 30d")


def iso(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def local(moment: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(layout, time.localtime(moment))


def elapsed(moment: float) -> float:
    """Never negative, even after the clock was set back."""
    return max(0.0, time.time() - moment)


def duration_words(seconds: float) -> str:
    if seconds < MINUTE:
        return f"{max(0, int(seconds))} s"
    if seconds < HOUR:
        return f"{int(seconds // MINUTE)} min"
    if seconds < DAY:
        return count(int(seconds // HOUR), "hour")
    return count(int(seconds // DAY), "day")


def ago(moment: float | None) -> str:
    if moment is None:
        return "never"
    return "just now" if elapsed(moment) < 5 else f"{duration_words(elapsed(moment))} ago"
