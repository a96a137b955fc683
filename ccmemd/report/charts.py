"""The page's charts. pygal draws them, and the page's own style sheet colours them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pygal
from markupsafe import Markup
from pygal.etree import etree
from pygal.style import Style

from ..text.times import local
from .build import Report
from .periods import AGE_NAMES, STATUS_NAMES, Period, Unit, condense, run_length


class Size(NamedTuple):
    name: str
    width: int
    height: int
    most_bars: int
    most_dates: int


class Drawing(NamedTuple):
    size: str
    svg: Markup
    periods_in_a_bar: int


class Chart(NamedTuple):
    name: str
    title: str
    series: dict[str, str]
    drawings: list[Drawing]


# A drawing scales with its text, so a phone gets one of its own.
_PHONE = Size("narrow", 340, 190, 46, 4)
_FULL = Size("wide", 1080, 230, 92, 9)
_HALF = Size("wide", 520, 210, 62, 5)
_FEWEST_BARS = 7


class _Bars(pygal.StackedBar):  # type: ignore[misc]
    def _tooltip_and_print_values(self, *_: object) -> None:
        """They are for pygal's own script, and a third of the time that drawing takes."""


def draw(report: Report) -> list[Chart]:
    wanted = (
        ("status", "Stores by status", STATUS_NAMES, _FULL),
        ("age", "Stores by the age of their newest note", AGE_NAMES, _HALF),
        ("changes", "Changes to notes", {"changes": "Changes"}, _HALF),
    )
    return [
        Chart(name, title, series, [_drawing(report, series, one) for one in (size, _PHONE)])
        for name, title, series, size in wanted
    ]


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
        spacing=6,
        show_legend=False,
        truncate_label=-1,
        range=(0, ticks[-1]),
        y_labels=[{"value": tick, "label": f"{tick:,}"} for tick in ticks],
        x_labels=_dates(bars, report.unit, size.most_dates) + [""] * spare,
        style=Style(label_font_size=12, major_label_font_size=12),
        css=[],
        js=[],
    )
    tips = [_tooltip(bar, series, length) for bar in bars]
    for field in series:
        values = [bar.numbers and getattr(bar.numbers, field) for bar in bars]
        chart.add(field, _points(values, tips) + [None] * spare)
    chart.add("gap", _points([None if bar.numbers else ticks[-1] for bar in bars], tips))
    return Drawing(size.name, _bare(chart.render_tree(), [*series, "gap"]), length)


def _points(values: Sequence[int | None], tips: Sequence[str]) -> list[Any]:
    pairs = zip(values, tips, strict=True)
    return [{"value": value, "tooltip": tip} if value else None for value, tip in pairs]


def _ticks(highest: int) -> list[int]:
    """Whole, round numbers: there is no half of a store."""
    magnitude = 10 ** int(math.log10(max(1, highest / 5)))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if highest <= 5 * magnitude * factor)
    return list(range(0, max(1, highest) + step, step))


def _dates(bars: Sequence[Period], unit: Unit, most: int) -> list[str]:
    is_long = unit is Unit.MONTH or len({local(bar.start, "%Y-%m") for bar in bars}) > 11
    every = -(-max(len(bars), _FEWEST_BARS) // most)
    return [
        local(bar.start, "%b %Y" if is_long else "%d %b").lstrip("0")
        if position % every == min(every // 2, len(bars) - 1)
        else ""
        for position, bar in enumerate(bars)
    ]


def _tooltip(bar: Period, series: dict[str, str], length: int) -> str:
    when = bar.label if length == 1 else f"From {bar.label}"
    if bar.numbers is None:
        return f"{when}\nNo scan"
    lines = (f"{name}: {getattr(bar.numbers, field):,}" for field, name in series.items())
    return "\n".join([when, *lines])


def _bare(svg: Any, names: Sequence[str]) -> Markup:
    """Without what only pygal's own script would use, and with each series' name as its class."""
    for parent in list(svg.iter()):
        for child in list(parent):
            is_unused = child.tag in ("defs", "desc") or not isinstance(child.tag, str)
            is_empty = child.get("class") == "bar" and child.find("title") is None
            if is_unused or is_empty or (parent is svg and child.tag == "title"):
                parent.remove(child)
        for position, name in enumerate(names):
            if f"serie-{position}" in parent.get("class", "").split():
                parent.set("class", f"series {name}")
    svg.attrib.pop("id")
    return Markup(etree.tostring(svg, encoding="unicode"))
