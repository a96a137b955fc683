"""`report` for a terminal: sparklines, periods, events and stores."""

import itertools
import math
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence

from ccmemd.projects.usage import Freshness
from ccmemd.report.build import Report, Standing
from ccmemd.report.periods import AGE_NAMES, STATUS_NAMES, Period, condense, run_length
from ccmemd.report.store_events import KINDS
from ccmemd.text import display, times

from . import output
from .output import Part, Styled

_BARS = "▁▂▃▄▅▆▇█"
_GAP = "·"
_SPARK_ROOM = 52
_MOST_PERIODS = 7
_MOST_EVENTS = 8
_MOST_STORES = 12
_KIND_STYLES = {"orphaned": "red", "moved": "blue", "recovered": "green", "removed": "dim"}
_LINES = STATUS_NAMES | {
    "under_7d": "Newest < 7 d",
    "under_30d": "  7 to 30 d",
    "under_90d": "  30 to 90 d",
    "older": "  older",
    "notes": "Notes",
    "bytes": "Size",
    "changes": "Changes",
}


def print_report(report: Report, *, every_period: bool, everything: bool) -> None:
    output.say(Styled(output.cut_middle(report.title, _room()), "bold"))
    output.say(f"{report.extent}, last scanned {times.ago(report.last_scan)}")
    output.say()
    _print_sparklines(report)
    output.say()
    _print_periods(report, None if every_period or everything else _MOST_PERIODS)
    output.say()
    _print_events(report, None if everything else _MOST_EVENTS)
    output.say()
    _print_stores(report, None if everything else _MOST_STORES)
    if report.attention:
        output.say()
        for line in textwrap.wrap(report.attention.introduction, _room()):
            output.say(line)
        output.say("  ", output.command(report.attention))


def _print_sparklines(report: Report) -> None:
    bars = condense(report.periods, _SPARK_ROOM)
    known = [period.numbers for period in report.periods if period.numbers]
    rows: list[list[Part]] = []
    for field, name in _LINES.items() if known else ():
        values = [getattr(numbers, field) for numbers in known]
        shown = display.size if field == "bytes" else "{:,}".format
        figure = shown(sum(values) if field == "changes" else values[-1])
        line = _sparkline([getattr(bar.numbers, field) if bar.numbers else None for bar in bars])
        style = output.STATUS_STYLES.get(field.upper(), "blue" if field in AGE_NAMES else "")
        rows.append([name, Styled(line, style), figure])
    output.table([], rows, right=[2])
    length = run_length(report.periods, _SPARK_ROOM)
    key = [f"A mark is {display.count(length, report.unit)}, from 0 to its line's peak."]
    if report.gaps:
        mark = f" ({_GAP})" if any(bar.numbers is None for bar in bars) else ""
        key.append(f"{display.count(report.unscanned_days, 'day')} had no scan{mark}.")
    output.say(Styled(" ".join(key), "dim"))


def _sparkline(values: Sequence[int | None]) -> str:
    """A mark for each value. Only zero gets the lowest bar."""
    peak = max(filter(None, values), default=1)
    steps = len(_BARS) - 1
    marks = (_GAP if value is None else _BARS[math.ceil(value * steps / peak)] for value in values)
    return "".join(marks)


def _print_periods(report: Report, most: int | None) -> None:
    rows: list[list[Part]] = []
    for is_gap, group in itertools.groupby(report.periods, key=lambda p: p.numbers is None):
        run = list(group)
        if is_gap:
            gap = Styled("gap" if len(run) == 1 else f"gap×{len(run)}", "dim")
            rows.append([run[0].label, gap, *[""] * 9])
        else:
            rows += map(_period_row, run)
    header = [report.unit.capitalize(), "exist", "orph", "unres", "<7d", "<30d", "<90d", "older"]
    shown = rows[-most:] if most else rows
    output.table([*header, "notes", "size", "chg"], shown, right=range(1, 11))
    if len(shown) < len(rows):
        _print_more(f"earlier {report.unit}s", f"--by {report.unit}")


def _period_row(period: Period) -> list[Part]:
    numbers = period.numbers
    assert numbers
    counts = [str(getattr(numbers, field)) for field in (*STATUS_NAMES, *AGE_NAMES, "notes")]
    return [period.label, *counts, display.size(numbers.bytes), str(numbers.changes)]


def _print_events(report: Report, most: int | None) -> None:
    counts = Counter(one.kind for one in report.events)
    summary = [f"{counts[kind]:,} {name}" for kind, name in KINDS.items() if counts[kind]]
    output.say(Styled("What happened: ", "bold"), ", ".join(summary) or "no store came or went")
    shown = report.headlines[-most:] if most else report.headlines
    rows: list[list[Part]] = [
        [
            times.local(one.at, "%Y-%m-%d"),
            Styled(one.kind, _KIND_STYLES[one.kind]),
            f"{one.label} {one.remark}".rstrip(),
        ]
        for one in shown
    ]
    output.table([], rows, shorten={2: output.cut_middle}, page=_room())
    earlier = len(report.headlines) - len(shown)
    if earlier:
        _print_more(f"{earlier:,} earlier", "--all")


def _print_stores(report: Report, most: int | None) -> None:
    counts = report.counts()
    summary = [f"{counts[one]:,} {one.words}" for one in Freshness if counts[one]]
    output.say(Styled("Stores: ", "bold"), ", ".join(summary) or "none with notes")
    shown = report.standings[:most]
    if not shown:
        return
    header = ["Store", "status", "for", "written", "used", ""]
    rows = map(_standing_cells, shown)
    output.table(header, rows, right=[2, 3, 4], shorten={0: output.cut_middle}, page=_room())
    more = len(report.standings) - len(shown)
    if more:
        _print_more(f"{more:,} more", "--all")


def _standing_cells(standing: Standing) -> list[Part]:
    store = standing.store
    in_status = _brief(standing.seconds_in_status)
    if standing.is_length_unknown:
        in_status = "-"
    elif standing.at_least:
        in_status = f"≥{in_status}"
    style = "magenta" if standing.freshness is Freshness.STALE_IN_USE else "dim"
    return [
        store.label,
        Styled(store.status.lower(), output.STATUS_STYLES[store.status]),
        in_status,
        _brief_age(store.modified_at),
        _brief_age(standing.used_at),
        Styled(standing.freshness.words if standing.freshness else "", style),
    ]


def _brief_age(moment: float | None) -> str:
    return "-" if moment is None else _brief(times.elapsed(moment))


def _brief(seconds: float) -> str:
    number, unit = times.duration_words(seconds).split()
    return number + unit[0]


def _print_more(what: str, option: str) -> None:
    output.say(Styled(f"and {what}: ", "dim"), output.command(option))


def _room() -> int:
    """The width of the report, which is a page to read in a pipe or a file too."""
    return 80 if output.width() == sys.maxsize else max(output.width(), 70)
