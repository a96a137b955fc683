"""Durations and moments: read from people, written for people and for JSON."""

import contextlib
import re
import time
from datetime import date, datetime, timedelta

from .display import count

MINUTE = 60
HOUR = 3600
DAY = 86400
_LONGEST = 100 * 366 * DAY
_UNITS = {
    spelling: seconds
    for seconds, spellings in (
        (1, "s sec secs second seconds"),
        (MINUTE, "m min mins minute minutes"),
        (HOUR, "h hr hrs hour hours"),
        (DAY, "d day days"),
        (7 * DAY, "w wk week weeks"),
        (30 * DAY, "mo month months"),
        (365 * DAY, "y year years"),
    )
    for spelling in spellings.split()
}
_PART = r"([0-9]{1,12}+(?:\.[0-9]{1,6}+)?)\s*+([A-Za-z]*+)\s*+"
_DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


class Ambiguous(ValueError):
    pass


def parse_duration(text: str) -> float:
    """Seconds, from `45s`, `15m`, `1h30m`, `30d`, `2w` or `30 days`."""
    parts = re.findall(_PART, text) if re.fullmatch(rf"\s*+(?:{_PART}){{1,4}}", text) else []
    if len(parts) == 1 and not parts[0][1]:
        raise ValueError(f"{text!r} has no unit: write, for example, {parts[0][0]}d for days")
    if not parts or any(unit.lower() not in _UNITS for _, unit in parts):
        raise ValueError(f"{text!r} is not a duration: write 45s, 15m, 12h, 30d or 2w")
    number = next((number for number, unit in parts if unit == "M"), None)
    if number:
        raise Ambiguous(f"{text!r} could be minutes or months: write {number}min or {number}mo")
    seconds = sum(float(number) * _UNITS[unit.lower()] for number, unit in parts)
    if seconds > _LONGEST:
        raise ValueError(f"{text!r} is longer than 100 years")
    return seconds


def parse_moment(text: str, *, end: bool = False) -> float:
    """A date, a time (local unless it names a zone), or a duration that counts back from now.

    With `end`, a day or a whole second stands for its last instant, so that the moment
    includes everything shown with that date or time.
    """
    try:
        return time.time() - parse_duration(re.sub(r"(?i)ago\s*$", "", text))
    except Ambiguous:
        raise
    except ValueError:
        text = _spelled_out(text.strip())
    for day_format in (*_DAY_FORMATS, "%Y%m%d"):
        with contextlib.suppress(ValueError, OverflowError):
            day = datetime.strptime(text.replace(",", ""), day_format)
            if day_format != "%Y%m%d" or len(text) == 8:
                return (day + timedelta(days=1)).timestamp() - 1e-6 if end else day.timestamp()
    with contextlib.suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.upper().replace("/", "-"))
        return moment.timestamp() + (1 - 1e-6 if end and not moment.microsecond else 0)
    raise ValueError(f"{text!r} is not a time: write 2026-12-25, '2026-12-25 14:30' or 30d")


def _spelled_out(text: str) -> str:
    """Return the text with its date as YYYY-MM-DD, where it is implied or has its year last."""
    word, _, rest = text.partition(" ")
    if word.lower() in ("today", "yesterday"):
        days_back = 0 if word.lower() == "today" else 1
        return f"{date.today() - timedelta(days=days_back)} {rest}".strip()
    if re.fullmatch(r"[0-9]{1,2}(:[0-9]{2}){1,2}", text):
        hour, _, after_hour = text.partition(":")
        return f"{date.today()} {hour:0>2}:{after_hour}"
    match = re.fullmatch(r"([0-9]{1,2})[/.-]([0-9]{1,2})[/.-]([0-9]{2,4})", word)
    if match:
        month, day = sorted(map(int, match.groups()[:2]))
        if len(match[3]) < 4 or month != day <= 12:
            raise Ambiguous(f"{text!r} could be day first or month first: write YYYY-MM-DD")
        return f"{match[3]}-{month:02}-{day:02} {rest}".strip()
    return text


def iso(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def local(moment: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(layout, time.localtime(moment))


def elapsed(moment: float) -> float:
    """Return the seconds since then, which are never negative, even if the clock was set back."""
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
