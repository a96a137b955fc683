"""The days that a question names, as in "what did we decide in March?"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NUMBERS = {name: at for at, month in enumerate(_MONTHS, 1) for name in (month, month[:3])}
_MONTH = rf"(?P<month>{'|'.join(_NUMBERS)})\b\.?"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})\b"
_SPELLINGS = (
    rf"\b{_YEAR}[-/.](?P<month>0?[1-9]|1[0-2])\b(?:[-/.]{_DAY})?",
    rf"\b{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
    rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
    rf"\b{_MONTH},? (?:of )?{_YEAR}",
    # Alone, "may" and "march" are ordinary words.
    rf"\b(?:in|during|last|early|mid|late|of)[ -]{_MONTH}",
)
# "Today" is left out: it mostly means "as things stand".
_DAYS_BACK = {"yesterday": range(1, 2), "this week": range(7), "last week": range(1, 14)}
_TOLD_WITHIN = 4  # days: what happened on one day is often spoken of on the next few


class _Days(NamedTuple):
    """What is None may be anything."""

    year: int | None
    month: int
    day: int | None


class NamedPeriod:
    """The days that a question names. It holds no moment if the question names none."""

    def __init__(self, question: str) -> None:
        self.words: set[str] = set()  # those that name the days, in lower case
        self._named: list[_Days] = []
        text = " ".join(question.lower().split())
        for phrase, days_back in _DAYS_BACK.items():
            if phrase in text:
                self.words.update(phrase.split())
                days = (date.today() - timedelta(back) for back in days_back)
                self._named += [_Days(day.year, day.month, day.day) for day in days]
        for spelling in _SPELLINGS:
            for match in re.finditer(spelling, text):
                self.words.update(re.findall(r"\w+(?:[-.]\w+)*", match[0]))
                self._named.append(_days(match))
            text = re.sub(spelling, "|", text)

    def holds(self, moment: float) -> bool:
        if not self._named:
            return False
        told = date.fromtimestamp(moment)
        return any(
            named.month == day.month
            and named.day in (None, day.day)
            and named.year in (None, day.year)
            for day in (told - timedelta(back) for back in range(_TOLD_WITHIN + 1))
            for named in self._named
        )


def _days(match: re.Match[str]) -> _Days:
    year = match.groupdict().get("year")
    day = match.groupdict().get("day")
    return _Days(
        int(year) if year else None,
        _NUMBERS.get(match["month"]) or int(match["month"]),
        int(day) if day else None,
    )
