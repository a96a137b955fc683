"""The page's charts. pygal draws them, and the page's own style sheet colours them."""

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pygal
from markupsafe import Markup
from pygal.etree import etree
from pygal.style import Style

from ..text.display import count
from ..text.times import local
from .build import Report
from .periods import AGE_NAMES, STATUS_NAMES, Gap, Period, Unit, condense, run_length


class Size(NamedTuple):
    name: str
    width: int
    height: int
    most_bars: int
    most_dates: int


class BarReading(NamedTuple):
    """What one bar says, in words."""

    dates: str
    values: list[str]
    remark: str


class Drawing(NamedTuple):
    size: str
    svg: Markup
    periods_in_a_bar: int
    last: BarReading


class Chart(NamedTuple):
    name: str
    title: str
    series: dict[str, str]
    drawings: list[Drawing]  # none if every bar would be empty


# A drawing scales with its text, so a phone gets one of its own.
_PHONE = Size("narrow", 330, 180, 46, 4)
_FULL = Size("wide", 1120, 210, 92, 9)
_HALF = Size("wide", 530, 200, 62, 5)
_FEWEST_BARS = 7


class _Bars(pygal.StackedBar):  # type: ignore[misc]
    def teardown(self) -> None:
        """Keep the scales, which pygal forgets once it has drawn and our own marks need."""
        object.__setattr__(self, "scales", self.view)  # a plain assignment would be forgotten too
        super().teardown()

    def _tooltip_and_print_values(self, *_: object) -> None:
        """Draw no tooltips: only pygal's script uses them, and they take a third of the time."""


def draw(report: Report, *, of_one_project: bool) -> list[Chart]:
    """The page's charts, each drawn once for a wide screen and once for a phone."""
    wanted = [
        ("status", "Stores by status", STATUS_NAMES, _FULL),
        ("age", "Age of each store's newest note", AGE_NAMES, _HALF),
    ]
    if of_one_project:  # its status has a timeline
        wanted = [("notes", "Number of notes", {"notes": "Notes"}, _HALF)]
    wanted.append(("changes", "Changes to notes", {"changes": "Changes"}, _HALF))
    charts = []
    for name, title, series, size in wanted:
        known = (period.numbers for period in report.periods if period.numbers)
        has_bars = any(getattr(numbers, field) for numbers in known for field in series)
        drawings = []
        if has_bars:
            drawings = [_drawing(report, series, size), _drawing(report, series, _PHONE)]
        charts.append(Chart(name, title, series, drawings))
    return charts


def _drawing(report: Report, series: dict[str, str], size: Size) -> Drawing:
    bars = condense(report.periods, size.most_bars)
    length = run_length(report.periods, size.most_bars)
    totals = [sum(getattr(bar.numbers, field) for field in series) for bar in bars if bar.numbers]
    ticks = _ticks(max(totals, default=0))
    # A young index has a bar or two, which would each be as wide as the page.
    spare = max(0, _FEWEST_BARS - len(bars))
    chart = _Bars(
        width=size.width,
        height=size.height,
        margin=6,
        margin_right=14,
        spacing=9,
        show_legend=False,
        truncate_label=-1,
        range=(0, ticks[-1]),
        y_labels=[{"value": tick, "label": f"{tick:,}"} for tick in ticks],
        x_labels=_dates(bars, report.unit, size.most_dates) + [""] * spare,
        style=Style(label_font_size=12, major_label_font_size=12),
        css=[],
        js=[],
    )
    for field in series:
        values = [_bar_value(bar, field) for bar in bars]
        chart.add(field, values + [None] * spare)
    chart.add("gap", [None if bar.numbers else ticks[-1] for bar in bars])
    svg = _without_script_parts(chart.render_tree(), [*series, "gap"])
    plot = svg.find(".//g[@class='plot']")
    edges = [chart.scales.x(n / (len(bars) + spare)) for n in range(len(bars) + 1)]
    readings = [_reading(bar, series) for bar in bars]
    _add_columns(plot, edges, chart.scales.height, series, readings)
    _add_gap_marks(plot, edges, chart.scales.y(0), bars, report.gaps)
    drawn = Markup(etree.tostring(svg, encoding="unicode"))
    return Drawing(size.name, drawn, length, readings[-1])


def _bar_value(bar: Period, field: str) -> int | None:
    """The figure to draw, or None where there is to be no bar."""
    if bar.numbers is None:
        return None
    return getattr(bar.numbers, field) or None


def _add_columns(
    plot: Any,
    edges: Sequence[float],
    height: float,
    series: dict[str, str],
    readings: Sequence[BarReading],
) -> None:
    """Adds a target of full height for each bar. The page's script reads out its title."""
    for (left, right), reading in zip(itertools.pairwise(edges), readings, strict=True):
        column = _rectangle(plot, "column", left, right, 0, height)
        lines = [reading.dates]
        for name, value in zip(series.values(), reading.values, strict=True):
            lines.append(f"{name}: {value}")
        etree.SubElement(column, "title").text = "\n".join([*lines, reading.remark])


def _add_gap_marks(
    plot: Any, edges: Sequence[float], base: float, bars: Sequence[Period], gaps: Sequence[Gap]
) -> None:
    """Marks the days without a scan below the bars, since a bar of a week or month hides them."""
    starts = [bar.start for bar in bars]

    def x(moment: float) -> float:
        n = bisect.bisect(starts, moment) - 1
        share = (moment - bars[n].start) / (bars[n].end - bars[n].start)
        return edges[n] + share * (edges[n + 1] - edges[n])

    for gap in gaps:
        _rectangle(plot, "unscanned", x(gap.start), x(gap.end), base + 2, 3)


def _rectangle(plot: Any, name: str, left: float, right: float, top: float, height: float) -> Any:
    box = {"x": left, "width": max(1, right - left), "y": top, "height": height}
    attributes = {side: f"{length:.1f}" for side, length in box.items()}
    return etree.SubElement(plot, "rect", {"class": name} | attributes)


def _reading(bar: Period, series: dict[str, str]) -> BarReading:
    if bar.numbers is None:
        return BarReading(bar.dates, ["–"] * len(series), "No scan")
    values = [f"{getattr(bar.numbers, field):,}" for field in series]
    remark = f"{count(bar.unscanned_days, 'day')} without a scan" if bar.unscanned_days else ""
    return BarReading(bar.dates, values, remark)


def _ticks(highest: int) -> list[int]:
    """The marks of the vertical axis. They are whole numbers: there is no half of a store."""
    magnitude = 10 ** int(math.log10(max(1, highest / 5)))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if highest <= 5 * magnitude * factor)
    return list(range(0, max(1, highest) + step, step))


def _dates(bars: Sequence[Period], unit: Unit, most: int) -> list[str]:
    """A label for each bar. All are empty but for at most `most`, evenly spaced."""
    months = {local(bar.start, "%Y-%m") for bar in bars}
    pattern = "%b %Y" if unit is Unit.MONTH or len(months) > 11 else "%d %b"
    step = math.ceil(max(len(bars), _FEWEST_BARS) / most)
    labels = [""] * len(bars)
    for position in range(min(step // 2, len(bars) - 1), len(bars), step):
        labels[position] = local(bars[position].start, pattern).lstrip("0")
    return labels


def _height(bar: Any) -> float:
    return sum(float(shape.get("height")) for shape in bar.iter("rect"))


def _without_script_parts(svg: Any, names: Sequence[str]) -> Any:
    """Removes what only pygal's own script would use, and gives each series its name as a class."""
    for parent in list(svg.iter()):
        for child in list(parent):
            is_unused = child.tag in ("defs", "desc") or not isinstance(child.tag, str)
            is_empty = child.get("class") == "bar" and not _height(child)
            if is_unused or is_empty or (parent is svg and child.tag == "title"):
                parent.remove(child)
        for position, name in enumerate(names):
            if f"serie-{position}" in parent.get("class", "").split():
                parent.set("class", f"series {name}")
    svg.attrib.pop("id")
    return svg
